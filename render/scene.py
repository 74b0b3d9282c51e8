"""What a picture shows, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntFlag, auto

import numpy as np
from numpy.typing import NDArray

Point = tuple[int, int]
"""A cell, as (x, y) from the top left."""


class Thing(IntFlag):
    """What can be drawn in a cell, one layer a bit. A cell with none is grass."""

    RESOURCE = auto()
    STONE = auto()
    WATER = auto()
    TRAP = auto()
    A = auto()
    B = auto()
    BRIDGE = auto()
    RAFT = auto()


class Mood(Enum):
    """How things stand, for the walker's face and the colour of a caption or a badge."""

    CALM = auto()
    GLAD = auto()
    HURT = auto()
    TIRED = auto()


@dataclass(frozen=True)
class Heat:
    """A number for each cell, drawn as light on a log scale, and the things that cause it."""

    values: NDArray[np.float64]
    """Indexed `[y, x]`. Zero is dark, and negative cells are hatched."""
    attracts: Sequence[int] = ()
    repels: Sequence[int] = ()


@dataclass(frozen=True)
class Scene:
    """One board with the words around it."""

    layers: NDArray[np.uint8]
    """The `Thing` bits of each cell `[y, x]`."""
    position: Point
    trail: Sequence[Point] = ()
    """The cells walked, each one a neighbour of the last or the same."""
    carried: int = 0
    """`Thing` bits."""
    heat: Heat | None = None
    title: str = ""
    subtitle: str = ""
    badges: Sequence[tuple[str, Mood | None]] = ()
    """The stages of a journey. A stage with no mood lies ahead."""
    step: int = 0
    step_limit: int = 1
    caption: str = ""
    """Shown across the board."""
    mood: Mood = Mood.CALM
    dimmed: bool = False
