"""A population as the kernels see it: fixed settings apart from changing state."""

from typing import NamedTuple

import numpy as np

from evolution.kernels.network import WEIGHTS
from rc_gym.kernels.jit.compiling import Array, Record

NO_FITNESS = -1
FOUNDED, CROSSED, COPIED = range(3)

SETTINGS = np.dtype(
    [
        ("selection", np.bool_),
        ("separate_replacement", np.bool_),
        ("copy_rate", np.float64),
        ("mutation_gap", np.float64),  # 1 / log(1 - mutation_rate)
        ("mutation_sd", np.float64),
        ("errors", np.int64),
        ("discrete_errors", np.bool_),
        ("chosen", np.int64, WEIGHTS),  # room for the places of the errors
        ("imitation_probability", np.float64),
        ("only_rule", np.int64),  # -1 for a mix
        ("rule_bounds", np.float64, 6),  # a mix's shares, added up
        ("custom_rule", np.int64),  # the address of its code
        ("rate", np.float32),
        ("passes", np.int64),
        ("resolve_targets", np.bool_),
        ("clip_learned", np.bool_),
    ],
    align=True,
)

SINCE_RECORD = ("copy_clones", "crossover_clones", "pupils", "squared_pupils")
TALLY = np.dtype(
    [(name, np.int64) for name in ("tournaments", "steps", "youngest", *SINCE_RECORD)], align=True
)


class Animats(NamedTuple):
    """The changing state. Each array but `stream` has a row for each animat."""

    genotypes: Array
    phenotypes: Array
    fitness: Array
    wins: Array
    born: Array
    """The tournament that made it, or 0."""
    origin: Array
    """`FOUNDED`, `CROSSED` or `COPIED`."""
    pupils: Array
    """Children that it has taught since the last record."""
    ages: Array
    """Room for the ages that a custom teacher rule is told."""
    stream: Array
    tally: Record
