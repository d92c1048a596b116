"""Embedding with a Transformer on a CPU, in NumPy and Numba alone.

It spares the seconds that torch takes to load. Nor does it call BLAS or OpenMP, whose thread
counts belong to the whole process, so the program around it is left as it was.
"""
