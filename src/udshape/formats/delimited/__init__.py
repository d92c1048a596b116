"""CSV and TSV with one row a word. `header` recognises such a table, and `reader` reads it."""
