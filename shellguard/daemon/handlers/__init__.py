"""What the daemon does with each kind of request."""
