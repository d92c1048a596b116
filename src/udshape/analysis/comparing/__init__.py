"""How far corpora are from a reference or from each other, and what may be concluded."""
