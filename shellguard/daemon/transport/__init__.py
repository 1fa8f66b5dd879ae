"""How a request gets from a hook to the daemon, and its reply back."""
