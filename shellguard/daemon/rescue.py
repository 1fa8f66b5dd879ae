"""The name under which a shell that has been open since 0.2.0 starts fallback.py."""

from shellguard.daemon.fallback import main

main()
