"""Similar sentences, and maps of them."""
