"""Doing the work: slices of it, the workers, and the loop that keeps them busy."""
