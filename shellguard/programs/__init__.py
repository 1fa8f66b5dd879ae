"""What each program's options mean, what it wraps, and what it deletes, writes, sends or runs."""
