"""What every kernel is built from: compiling, vectors and random numbers."""
