"""Moves that follow from the cells alone. Each is exactly the move that the landscape gives."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, subroutine
from rc_gym.kernels.landscape.shunting import CAP
from rc_gym.kernels.world.rules import GRASS, MOVE_X, MOVE_Y, MOVES, is_inside

NOT_EVIDENT = -1
# A cell with no drive falls short of the cap by an eighth of any neighbour's shortfall, less
# 1.4e-6 for rounding. So from a repelling cell a shortfall carries along 7 cells (15 / 8**7 is
# 7e-6): 6 to the animat, and one more to its neighbours.
_REACH = 6


@subroutine
def evident_move(
    landscape: Record, cells: Array, body: Record, attract: np.uint64, repel: np.uint64
) -> int:
    """The animat's move, or `NOT_EVIDENT` if only the landscape can tell."""
    x, y = body.x, body.y
    if landscape.strength >= CAP:
        if is_among(attract, cells, x, y):
            return 0
        for move in range(1, MOVES):
            to_x, to_y = x + MOVE_X[move], y + MOVE_Y[move]
            if is_inside(cells, to_x, to_y) and is_among(attract, cells, to_x, to_y):
                return move if _short_of_cap(cells, x, y, attract, repel) else NOT_EVIDENT
    return 0 if _cut_off(landscape, cells, x, y, attract, repel) else NOT_EVIDENT


@inlined
def _short_of_cap(cells: Array, x: int, y: int, attract: np.uint64, repel: np.uint64) -> bool:
    """Whether a straight line shows that no cell near (x, y) ties with an attractor."""
    for move in range(1, MOVES):
        for distance in range(_REACH + 1):
            at_x, at_y = x + distance * MOVE_X[move], y + distance * MOVE_Y[move]
            if not is_inside(cells, at_x, at_y) or is_among(repel, cells, at_x, at_y):
                return True
            if is_among(attract, cells, at_x, at_y):
                break
    return False


@inlined
def _cut_off(
    landscape: Record, cells: Array, x: int, y: int, attract: np.uint64, repel: np.uint64
) -> bool:
    """Whether a repelling column, such as the river, lies between (x, y) and every attractor."""
    height, width = cells.shape
    wall = x
    while wall < width and not (
        is_among(repel, cells, wall, 0) and is_among(repel, cells, wall, y)
    ):
        wall += 1
    if wall == width or is_among(repel, cells, x, y):
        return False
    for row in range(height):
        kinds = np.uint64(0)
        for column in range(wall):
            kinds |= np.uint64(1) << np.uint64(cells[row, column])
        if kinds & attract & ~np.uint64(1) or not is_among(repel, cells, wall, row):
            return False
    landscape.flat_columns = wall
    return True


@inlined
def is_among(kinds: np.uint64, cells: Array, x: int, y: int) -> bool:
    cell = np.uint64(cells[np.uint64(y), np.uint64(x)])
    return bool(kinds >> cell & np.uint64(cell != GRASS))
