"""Where trees come from: downloads, parsers and language models."""
