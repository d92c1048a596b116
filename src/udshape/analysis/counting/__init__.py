"""A user's own questions: requests as rates and concordances, and profiles of named features."""
