"""The judge that ships in the wheel: a small model over the structure of one command."""
