"""Files in and out. `reading` is where every treebank comes in."""
