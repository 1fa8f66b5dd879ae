"""Generators of shell lines, and the runs that hold the checker's answers against real shells."""
