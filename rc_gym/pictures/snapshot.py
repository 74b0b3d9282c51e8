"""A moment of play, described plainly enough to draw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rc_gym.kernels.world.rules import WATER
from rc_gym.layout import LETTER_OF, START


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One map as it stands. Later steps change nothing in it."""

    cells: NDArray[np.uint8]
    """The bit mask of each cell `[y, x]`."""
    start_cells: NDArray[np.uint8]
    """The same before the first step. Where water has gone since, there is a bridge."""
    position: tuple[int, int]
    """The player's `(x, y)`."""
    carried: int
    """Three bits: stone, A, B."""
    trail: tuple[tuple[int, int], ...]
    """The start, then the `(x, y)` after each step that moved."""
    map_number: int | None
    """From 1 to 5, or None for a user's layout."""
    steps: int
    step_limit: int
    outcome: str | None
    """How the map ended, if it has."""
    maps_completed: int

    def text(self) -> str:
        """The map in a layout's letters, `=` for a bridge and `*` for a pile, then a caption."""
        letters = np.array([[LETTER_OF.get(cell, "*") for cell in row] for row in self.cells])
        letters[(self.start_cells == WATER) & (self.cells == 0)] = "="
        letters[self.position[::-1]] = START
        held = [name for bit, name in enumerate(("stone", "A", "B")) if self.carried >> bit & 1]
        caption = [
            self.map_number and f"map {self.map_number}",
            f"step {self.steps}/{self.step_limit}",
            f"carrying {' + '.join(held) or 'nothing'}",
            self.outcome and f"ended: {self.outcome}",
        ]
        lines = [*map("".join, letters), ", ".join(part for part in caption if part)]
        return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Insight:
    """Why an animat moves as it does, at one moment."""

    landscape: NDArray[np.float64]
    """The activity of each cell `[y, x]`: negative where it repels, and 15 at most."""
    attracts: tuple[int, ...]
    """The bit masks of the cells that attract, among those that can occur in play."""
    repels: tuple[int, ...]
    """The same, for those that repel."""
