"""The per-user process that holds the checker, so that no hook starts Python for a line."""
