"""Random layouts. A layout depends only on the task, the course's number and the map's."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.streams import nth_bits, scale, scramble
from rc_gym.kernels.world.rules import GRASS, RESOURCE, STONE, TRAP, WATER, A, B, place

SIDE = 20
MAPS = 5
RIVER_COLUMN = 14


@kernel
def lay_out(cells: Array, body: Record, task: Record, course: np.uint64, map_number: int) -> None:
    """Fill `cells` (20 x 20) with map `map_number` (1 to 5) of a course, and start `body` on it."""
    width = map_number - 1
    key = nth_bits(scramble(np.uint64(course)), map_number)
    for y in range(SIDE):
        for x in range(SIDE):
            cells[y, x] = WATER if RIVER_COLUMN <= x < RIVER_COLUMN + width else GRASS

    bits = nth_bits(key, 0)
    place(body, 0, scale(bits, SIDE))
    cells[scale(bits >> np.uint64(32), SIDE), SIDE - 1] = RESOURCE

    cells[body.y, 0] = RESOURCE  # keeps the start clear while the objects fall
    draws = _scatter(cells, TRAP, task.traps, SIDE, key, 1)
    stones = task.stones - task.stones_per_width * width
    draws = _scatter(cells, STONE, stones, RIVER_COLUMN, key, draws)
    if task.raft_parts:
        draws = _scatter(cells, A, 1, RIVER_COLUMN, key, draws)
        _scatter(cells, B, 1, RIVER_COLUMN, key, draws)
    cells[body.y, 0] = GRASS


@inlined
def _scatter(cells: Array, kind: int, count: int, columns: int, key: np.uint64, draws: int) -> int:
    while count > 0:
        bits = nth_bits(key, draws)
        draws += 1
        x, y = scale(bits, columns), scale(bits >> np.uint64(32), SIDE)
        if cells[y, x] == GRASS:
            cells[y, x] = kind
            count -= 1
    return draws
