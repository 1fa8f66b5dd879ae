"""What a command is evaluated in: the shell's state, its streams, and what the line inherits and makes."""
