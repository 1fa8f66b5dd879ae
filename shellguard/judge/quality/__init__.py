"""Measures a route on labelled commands, and teaches the built-in model from them."""
