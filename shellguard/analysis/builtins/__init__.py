"""The builtins that change the shell's state or run code in it."""
