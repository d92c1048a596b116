"""Configuration, splits, sampling protocols, statistics and explanations."""
