"""What a git command would discard."""
