"""Training the paper's model on a CPU, in NumPy and Numba.

It takes the steps that torch takes, up to rounding. It does so in less time, and on several
threads, whose number changes no weight.
"""
