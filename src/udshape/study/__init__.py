"""A configured study: its config, its corpora and their splits, and its training runs."""
