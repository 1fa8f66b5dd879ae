from shellguard.cli import main

main()
