"""Dependency trees as flat arrays, their node features, and random trees."""
