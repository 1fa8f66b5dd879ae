"""From a word to the arguments that it expands to."""
