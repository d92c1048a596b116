"""CoNLL-U, Parquet and CSV, in and out."""
