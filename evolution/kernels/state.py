"""A population as the kernels see it, and the log of its births."""

from typing import NamedTuple

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record

NO_FITNESS = -1
FOUNDED, CROSSED, COPIED = range(3)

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


BIRTH = np.dtype(
    [(name, np.int64) for name in ("id", "winner", "mate", "teacher", "replaced", "row")]
)
"""Who took part in a birth, by id, and the child's row. With no teacher, that is `NOBODY`."""
NOBODY = -1
STAGES = ("crossover", "mutation", "transcription", "lesson")
CROSSOVER, MUTATION, TRANSCRIPTION, LESSON = range(len(STAGES))


class BirthLog(NamedTuple):
    """A row for each of some tournaments in a row. An empty log is not written to."""

    births: Array
    """`BIRTH` records. A founder's id is its row, and children count on from the last founder."""
    weights: Array
    """The child's weights after each of the `STAGES`, as `[birth, stage, weight]`."""
