"""What would have been stopped in shells' histories and agents' transcripts."""
