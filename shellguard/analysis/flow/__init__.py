"""The walk over the tree: lists, branches, loops, redirects, aliases and functions."""
