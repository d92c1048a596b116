"""A language model of the transformers library, run on this machine."""
