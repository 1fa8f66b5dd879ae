"""The signed log of asks, blocks and answers."""
