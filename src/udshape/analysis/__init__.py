"""What anyone asks of corpora. It knows nothing of a study's config, Snakemake or the paper."""
