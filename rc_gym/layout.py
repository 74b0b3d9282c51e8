"""Maps written as text, one letter a cell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import START_MARK
from rc_gym.kernels.world.rules import GRASS, MAX_SIDE, RESOURCE, STONE, TRAP, WATER, A, B
from rc_gym.storage.files import read_text

LETTERS = {".": GRASS, "R": RESOURCE, "S": STONE, "W": WATER, "T": TRAP, "A": A, "B": B}
LETTER_OF = {cell: letter for letter, cell in LETTERS.items()}
START = "@"
MIN_SIDE = 3

LayoutSource: TypeAlias = Iterable[str] | str | Path

_CELLS = LETTERS | {letter.lower(): cell for letter, cell in LETTERS.items()} | {START: GRASS}
_TO_CELLS = bytes.maketrans("".join(_CELLS).encode(), bytes(_CELLS.values()))
_WRONG_LETTER = re.compile(f"[^{''.join(_CELLS)}]")


@dataclass(frozen=True, eq=False)
class Layout:
    """A map before its first step."""

    cells: NDArray[np.uint8]
    """The bit mask of each cell `[y, x]`."""
    start: tuple[int, int]
    """The start as `(x, y)`."""

    def text(self) -> str:
        """The map as `parse_layout` reads it."""
        letters = np.array([[LETTER_OF[cell] for cell in row] for row in self.cells.tolist()])
        letters[self.start[::-1]] = START
        return "".join("".join(row) + "\n" for row in letters)


def marked(layouts: Sequence[Layout]) -> NDArray[np.uint8]:
    """Maps of one size as the kernels take them: `[map, y, x]`, with each start marked."""
    maps = np.stack([layout.cells for layout in layouts])
    for cells, layout in zip(maps, layouts, strict=True):
        cells[layout.start[::-1]] = START_MARK
    return maps


def parse_layout(rows: LayoutSource) -> Layout:
    """The map in a list of rows, in a string of several lines, or in the file at a path.

    Letter case, blank lines and space around a row do not matter.
    """
    if isinstance(rows, Path) or (isinstance(rows, str) and "\n" not in rows):
        return _parse(read_text(rows).splitlines(), str(rows))
    if isinstance(rows, str):
        return _parse(rows.splitlines(), "layout")
    if not isinstance(rows, Iterable):
        raise InputError(f"layout cannot be {rows!r:.60}: it must be rows of text, or a path")
    return _parse(rows, "layout")


def _parse(lines: Iterable[str], source: str) -> Layout:
    rows: list[str] = []
    start = None
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise InputError(f"{source}, line {number}: {line!r:.60} is not a string")
        row = line.strip()
        if not row:
            continue
        fault = _first_fault(row, rows, start is not None)
        if fault:
            column = line.index(row) + fault[0] + 1
            raise InputError(f"{source}, line {number}, column {column}: {fault[1]}")
        if START in row:
            start = row.index(START), len(rows)
        rows.append(row)
    if len(rows) < MIN_SIDE:
        raise InputError(f"{source}: a map needs at least {MIN_SIDE} rows, not {len(rows)}")
    if start is None:
        raise InputError(f"{source}: there is no start; mark one cell with {START}")
    cells = np.frombuffer(bytearray("".join(rows), "ascii").translate(_TO_CELLS), np.uint8)
    return Layout(cells.reshape(len(rows), -1), start)


def _first_fault(row: str, above: list[str], has_start: bool) -> tuple[int, str] | None:
    """What is wrong with a row, and at which of its letters."""
    if len(above) == MAX_SIDE:
        return 0, f"a map has at most {MAX_SIDE} rows"
    if wrong := _WRONG_LETTER.search(row):
        return wrong.start(), f"{wrong[0]!r} is not one of {' '.join([*LETTERS, START])}"
    if len(row) > MAX_SIDE:
        return MAX_SIDE, f"a map has at most {MAX_SIDE} columns"
    if (second := row.find(START, 0 if has_start else row.find(START) + 1)) >= 0:
        return second, f"a second start; only one cell may be {START}"
    if above and len(row) != (width := len(above[0])):
        return min(len(row), width), f"this row has {len(row)} cells, but the first has {width}"
    if len(row) < MIN_SIDE:
        return len(row), f"a map needs at least {MIN_SIDE} columns"
    return None
