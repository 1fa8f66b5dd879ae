"""What secrets look like, and where a text holds one."""
