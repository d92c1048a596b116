"""The constructions that one corpus uses more or less often than another."""
