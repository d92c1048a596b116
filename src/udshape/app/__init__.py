"""`udshape serve`: a page on the user's own machine that puts questions to the tasks."""
