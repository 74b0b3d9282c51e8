"""The rules of the task as Numba kernels: arrays and numbers in, nothing validated."""
