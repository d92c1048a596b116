"""Dependency trees as flat arrays, their node features, and random trees."""

# What comparing needs. A multiword token is kept on its first word, and the scorer reads it.
SYNTAX = ("upos", "xpos", "deprel", "multiword_length", "multiword_form")
