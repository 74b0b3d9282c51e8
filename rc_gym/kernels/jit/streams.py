"""Random numbers that are the same on every CPU (SplitMix64).

A stream is a `uint64` array of one element, so it is saved and restored like any other state.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, inlined

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)


def new_stream(seed: int | None) -> Array:
    """The stream for a seed, or for the system's entropy."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@inlined
def scramble(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def nth_bits(key: np.uint64, index: int) -> np.uint64:
    """The 64 bits at `index` of the sequence that `key` names."""
    return scramble(key + np.uint64(index) * _INCREMENT)


@inlined
def next_bits(stream: Array) -> np.uint64:
    stream[0] += _INCREMENT
    return scramble(stream[0])


@inlined
def scale(bits: np.uint64, bound: int) -> int:
    """The low 32 of some random bits as a number from 0 to `bound - 1`."""
    return int(np.int64(((bits & np.uint64(0xFFFFFFFF)) * np.uint64(bound)) >> np.uint64(32)))


@inlined
def below(stream: Array, bound: int) -> int:
    """A whole number from 0 to `bound - 1`."""
    return scale(next_bits(stream), bound)


@inlined
def uniform(stream: Array) -> float:
    """A number strictly between 0 and 1."""
    return (float(np.int64(next_bits(stream) >> np.uint64(12))) + 0.5) * 2.0**-52
