"""Requests in Grew's syntax: parsing them, checking them against a corpus, and matching."""
