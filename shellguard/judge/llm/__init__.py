"""The routes that put a command to a language model."""
