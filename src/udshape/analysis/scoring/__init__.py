"""How right a parse is, as the CoNLL 2018 shared task counts, and what changed between two."""
