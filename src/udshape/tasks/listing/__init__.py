"""Matches as the rows of a table, for `matches`, `variation` and `profile`."""
