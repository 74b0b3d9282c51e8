"""Checking weights that come from outside."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evolution.kernels.network import WEIGHTS
from rc_gym.errors import InputError

LARGEST_WEIGHT = 1e37  # a unit's sum of ten then fits in float32


def checked_weights(
    values: ArrayLike, name: str, rows: int | None = None, limit: float = LARGEST_WEIGHT
) -> NDArray[np.float32]:
    """A float32 copy of 308 weights, or of `rows` rows of them."""
    try:
        weights = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be an array of numbers") from None
    if rows is None and weights.shape != (WEIGHTS,):
        found = weights.size if weights.ndim == 1 else f"shape {weights.shape}"
        raise InputError(f"{name} must be {WEIGHTS} numbers, not {found}")
    if rows is not None and weights.shape != (rows, WEIGHTS):
        raise InputError(
            f"{name} must have shape {(rows, WEIGHTS)} for a population_size of {rows}, "
            f"not {weights.shape}"
        )
    outside = ~(np.abs(weights) <= limit)
    if outside.any():
        raise InputError(
            f"{name} must lie between {-limit:g} and {limit:g}, not {weights[outside][0]}"
        )
    return weights.astype(np.float32, order="C")
