"""What a program runs, does to files, and prints."""
