"""Saves what a line would destroy, and brings it back."""
