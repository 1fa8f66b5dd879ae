"""From the effects of calls to the overlay: the places that they mean, and what they leave there."""
