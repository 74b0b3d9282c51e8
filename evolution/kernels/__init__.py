"""The animat and the tournament as Numba kernels: arrays and numbers in, nothing validated."""
