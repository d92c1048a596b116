"""The functions that `udshape` offers. Their results show themselves, and draw their figures."""
