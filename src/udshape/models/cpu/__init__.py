"""The paper's Transformer on a CPU, in NumPy and Numba: one forward pass, to embed and to train.

Embedding spares the seconds that torch takes to load. Nor does it call BLAS or OpenMP, whose
thread counts belong to the whole process, so the program around it is left as it was.
Training takes torch's steps, up to rounding, in less time and on any number of threads.

A name that starts with `d_` holds a gradient.
"""
