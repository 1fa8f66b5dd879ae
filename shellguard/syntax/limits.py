"""How much is read before the answer is a problem that names the limit."""

MAX_CHARACTERS = 4_000_000
MAX_NESTING = 64  # open compound commands, `elif` branches and expansions, counted together
MAX_SECONDS = 2.0  # of processor time, so that a busy machine gives the same answer
MAX_DELIMITER = 256  # characters in the word that ends a here-document

# Of a text that is too long, the whole lines within this many characters are still read.
OVERSIZE_HEAD = 64_000

TOO_LONG = f"It is longer than the size limit of {MAX_CHARACTERS:,} characters."
TOO_DEEP = f"It is nested deeper than the nesting limit of {MAX_NESTING} levels."
TOO_SLOW = f"Reading it takes longer than the time limit of {MAX_SECONDS:g} seconds."
DELIMITER_TOO_LONG = f"A here-document's delimiter is longer than the limit of {MAX_DELIMITER} characters."
