"""Measures of variety, for any array with an individual in each row."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evolution.kernels.measures import count_matches, entropy_in_bits, find_originals, scatter
from rc_gym.errors import InputError


def variety(individuals: ArrayLike) -> int:
    """Langdon's variety: the number of unique individuals."""
    return int(np.count_nonzero(np.bincount(originals(individuals))))


def koza_ratio(individuals: ArrayLike) -> float:
    """Variety as a share of the population's size."""
    return variety(individuals) / len(_rows(individuals))


def originals(individuals: ArrayLike) -> NDArray[np.int64]:
    """For each individual, the index of the first one equal to it."""
    rows = _rows(individuals)
    if rows.dtype == np.float32:
        rows = (rows + np.float32(0)).view(np.uint32)  # adding zero turns -0.0 into 0.0
    else:
        rows = _codes(rows).astype(np.uint32)
    table = np.zeros(2 << len(rows).bit_length(), np.int64)
    first = np.empty(len(rows), np.int64)
    find_originals(rows, table, first)
    return first


def entropy(individuals: ArrayLike) -> float:
    """The entropy, in bits, of the shares that the unique individuals or scores have."""
    return entropy_in_bits(np.bincount(originals(individuals)))


def mean_squared_distance(individuals: ArrayLike) -> float:
    """The squared Euclidean distance between two individuals, averaged over pairs."""
    rows = _rows(individuals)
    if rows.dtype.kind not in "biuf":
        raise InputError(f"a distance needs numbers, not {rows.dtype}")
    if len(rows) < 2:
        return math.nan
    rows = rows if rows.dtype == np.float32 else rows.astype(np.float64)
    return float(2 * scatter(rows, np.zeros((2, rows.shape[1]))) / (len(rows) - 1))


def mismatch_distance(individuals: ArrayLike) -> float:
    """The share of places in which two individuals differ, averaged over pairs.

    An individual that is one string, such as "0110", has a place for each letter.
    """
    rows = _rows(individuals)
    if rows.dtype.kind in "US" and rows.shape[1] == 1:
        rows = rows.view(f"{rows.dtype.kind}1")
        rows = rows[:, : max(1, np.count_nonzero(rows, axis=1).max())]  # without NumPy's padding
    size, places = rows.shape
    if size < 2:
        return math.nan
    codes = _codes(rows)
    counts = np.zeros((places, int(codes.max()) + 1), np.int32)
    return float(1 - count_matches(codes, counts) / (math.comb(size, 2) * places))


def _codes(rows: NDArray[Any]) -> NDArray[Any]:
    """Small unsigned numbers that are equal, within a column, where the values are."""
    if rows.dtype in (np.int8, np.uint8, np.bool_):
        codes: NDArray[np.uint8] = rows.view(np.uint8) - rows.min().view(np.uint8)
        return codes
    try:
        columns = [np.unique(column, return_inverse=True)[1] for column in rows.T]
    except TypeError:
        raise InputError("individuals must be made of numbers or strings") from None
    return np.stack(columns, axis=1).astype(np.uint32)


def _rows(individuals: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(individuals, order="C")
    except ValueError:
        raise InputError("individuals must all have the same shape") from None
    if array.ndim == 0:  # NumPy takes a generator or a set for one individual
        raise InputError(f"individuals must be an array or list, not {type(individuals).__name__}")
    if array.size == 0:
        raise InputError("there are no individuals to measure")
    return array.reshape(len(array), -1)
