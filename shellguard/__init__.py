"""Checks a shell command before it runs: `shellguard.check("rm -rf ~")`."""
