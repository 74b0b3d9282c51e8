"""The arithmetic of the shunting model.

The grid is cut into 4 x 4 tiles, one for each lane, so that a cell's neighbours are whole vectors
away and only a tile's edges need a shuffle. Tiles are stored column by column, inside a border
one cell thick.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, subroutine
from rc_gym.kernels.jit.lanes import (
    LANES,
    Lanes,
    exact_multiply_add,
    fence,
    load,
    ones_above,
    shuffler,
    store,
    unsigned_minimum,
)

TILES = 4
SCALE = 2.0**100  # keeps far cells from underflowing
CAP = np.float32(15 * SCALE)
SPREAD = np.float32(0.125)
_USUAL_TILE = 5

# For each tile, its neighbour's lane of the first operand; past the grid's edge, the second.
_from_left = shuffler(lambda lane: lane - 1 if lane % TILES > 0 else LANES)
_from_right = shuffler(lambda lane: lane + 1 if lane % TILES < TILES - 1 else LANES)
_from_above = shuffler(lambda lane: lane - TILES if lane >= TILES else LANES)
_from_below = shuffler(lambda lane: lane + TILES if lane < LANES - TILES else LANES)


@inlined
def offset(row: int, column: int, rows: int) -> int:
    """Where the vector for one cell of the tiles starts. The border is at -1 and `rows`."""
    return ((column + 1) * (rows + 2) + row + 1) * LANES


@subroutine
def settle(landscape: Record) -> None:
    """Iterate `x = min(drive + around * spread, CAP)` from zero, into `landscape.activity`.

    A cell that repels has neither drive nor spread. One whose drive alone reaches the cap has no
    spread either, and then no cell can pass the cap, so the `min` is left out.
    """
    rows, columns, capped = landscape.rows, landscape.columns, landscape.strength < CAP
    # Constant arguments let the compiler unroll the usual grid.
    if rows != _USUAL_TILE or columns != _USUAL_TILE:
        _iterate(landscape, rows, columns, True)
    elif capped:
        _iterate(landscape, _USUAL_TILE, _USUAL_TILE, True)
    else:
        _iterate(landscape, _USUAL_TILE, _USUAL_TILE, False)


@inlined
def _iterate(landscape: Record, rows: int, columns: int, capped: bool) -> None:
    # The first iteration gives just the drives. The rest alternate, and end in `activity`.
    left = landscape.iterations - 1
    first = landscape.spare if left % 2 else landscape.activity
    for start in range(0, offset(-1, columns + 1, rows), LANES):
        store(first, start, load(landscape.drive, start))
    while left > 0:
        if left % 2 == 0:
            _sweep(landscape, landscape.activity, landscape.spare, rows, columns, capped)
            left -= 1
        _sweep(landscape, landscape.spare, landscape.activity, rows, columns, capped)
        left -= 1


@inlined
def _sweep(
    landscape: Record, old: Array, new: Array, rows: int, columns: int, capped: bool
) -> None:
    fence()
    for column in range(columns):
        above = _from_above(_across(old, rows - 1, column, rows, columns)[1], 0)
        sides, level = _across(old, 0, column, rows, columns)
        wrapped = _from_below(level, 0)
        for row in range(rows):
            next_sides, below = wrapped, wrapped
            if row + 1 < rows:
                next_sides, below = _across(old, row + 1, column, rows, columns)
            here = offset(row, column, rows)
            around = (above + below) + sides
            x = exact_multiply_add(
                around, load(landscape.spread, here), load(landscape.drive, here)
            )
            store(new, here, unsigned_minimum(x, CAP) if capped else x)
            above, sides, level = level, next_sides, below


@inlined
def _across(old: Array, row: int, column: int, rows: int, columns: int) -> tuple[Lanes, Lanes]:
    """The sum of a cell's left and right neighbours, and that sum with the cell."""
    if column > 0:
        left = load(old, offset(row, column - 1, rows))
    else:
        left = _from_left(load(old, offset(row, columns - 1, rows)), 0)
    if column < columns - 1:
        right = load(old, offset(row, column + 1, rows))
    else:
        right = _from_right(load(old, offset(row, 0, rows)), 0)
    sides = left + right
    return sides, sides + load(old, offset(row, column, rows))


@subroutine
def publish(landscape: Record, activity: Array, start: int) -> None:
    """Copy `activity` to `landscape.fields` at `start`, with repelling cells and the border.

    The border holds the neighbouring tiles' edges. Past the grid it repels, so is never chosen.
    """
    rows, columns, fields = landscape.rows, landscape.columns, landscape.fields
    repelled = -landscape.strength
    for column in range(columns):
        for row in range(rows):
            here = offset(row, column, rows)
            repels = ones_above(SPREAD, load(landscape.spread, here) + load(landscape.drive, here))
            store(fields, start + here, load(activity, here) + repels * repelled)
        top, bottom = start + offset(0, column, rows), start + offset(rows - 1, column, rows)
        store(fields, top - LANES, _from_above(load(fields, bottom), repelled))
        store(fields, bottom + LANES, _from_below(load(fields, top), repelled))
    stride = (rows + 2) * LANES
    for row in range(-1, rows + 1):
        first, last = start + offset(row, 0, rows), start + offset(row, columns - 1, rows)
        store(fields, first - stride, _from_left(load(fields, last), repelled))
        store(fields, last + stride, _from_right(load(fields, first), repelled))
