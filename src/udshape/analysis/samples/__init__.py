"""Which sentences take part in a comparison, and in which units."""
