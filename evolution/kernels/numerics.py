"""Functions that libm would round by CPU, built here from `+ - * /` and `sqrt` alone."""

import math

import numpy as np

from rc_gym.kernels.jit.compiling import Array, inlined, kernel
from rc_gym.kernels.jit.lanes import Lanes, maximum, minimum
from rc_gym.kernels.jit.streams import uniform

_FLAT = np.float32(7.6)
_LOG_2 = 0.6931471805599453
_ROOT_HALF = 0.7071067811865476


@inlined
def tanh(x: Lanes) -> Lanes:
    """Within 7e-7 of tanh and below 1 in size: a minimax fit of degree 7 over 8 on [0, 7.6]."""
    # Squares below the floor add nothing, and their powers would be denormal, which is slow.
    x2 = minimum(maximum(x * x, 1e-9), _FLAT * _FLAT)
    x = minimum(maximum(x, -_FLAT), _FLAT)
    x4 = x2 * x2
    above = (x2 * 0.12949455 + 0.9999996) + x4 * (x2 * 1.1730942e-05 + 0.0029773514)
    below = (x2 * 0.4628263 + 1) + x4 * ((x2 * 0.00024249451 + 0.023921201) + x4 * 2.559604e-07)
    return x * above / below


@kernel
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits >> 52) - 1022
    fraction = np.int64(bits - (exponent << 52)).view(np.float64)
    if fraction < _ROOT_HALF:
        fraction *= 2
        exponent -= 1
    ratio = (fraction - 1) / (fraction + 1)
    series = 0.0
    for term in range(10):
        series = series * (ratio * ratio) + 1 / (19 - 2 * term)
    return float(2 * ratio * series + exponent * _LOG_2)


@inlined
def signed_uniform(stream: Array) -> float:
    return 2 * uniform(stream) - 1


@inlined
def normal(stream: Array) -> float:
    """A draw from N(0, 1), by Marsaglia's polar method."""
    while True:
        u, v = signed_uniform(stream), signed_uniform(stream)
        radius = u * u + v * v
        if radius < 1:
            return u * math.sqrt(-2 * log(radius) / radius)
