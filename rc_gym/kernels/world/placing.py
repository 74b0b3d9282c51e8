"""Laying out maps. A layout depends only on the task, the course's number and the map's."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.streams import nth_bits, scale, scramble
from rc_gym.kernels.world.rules import GRASS, KINDS, RESOURCE, STONE, TRAP, WATER, A, B, place

MAPS = 5
START_MARK = KINDS
"""The bit that marks the start in a user's own map."""


@kernel
def lay_out(
    cells: Array, body: Record, task: Record, own_maps: Array, course: np.uint64, map_number: int
) -> None:
    """Fill `cells` with a map of a course, counted from 1, and start `body` on it.

    The map is random unless there are `own_maps`, which is indexed `[map, y, x]`.
    """
    if len(own_maps):
        _copy_own(cells, body, own_maps[max(map_number - 1, 0)])
    else:
        key = nth_bits(scramble(np.uint64(course)), map_number)
        _draw_at_random(cells, body, task, key, (map_number - 1) * int(np.int64(task.river_step)))


@inlined
def _copy_own(cells: Array, body: Record, own: Array) -> None:
    start = np.uint16(0)  # narrow, so that a vector holds many
    for index in range(cells.size):
        cell = own.flat[index]
        cells.flat[index] = cell & ~START_MARK
        start = np.uint16(start | np.uint16(index if cell & START_MARK else 0))
    y, x = divmod(int(np.int64(start)), cells.shape[1])
    place(body, x, y)


@inlined
def _draw_at_random(cells: Array, body: Record, task: Record, key: np.uint64, width: int) -> None:
    size, bank = len(cells), int(np.int64(task.river_column))
    for index in range(cells.size):
        cells.flat[index] = GRASS
    for x in range(bank, bank + width):
        for y in range(size):
            cells[np.uint64(y), np.uint64(x)] = WATER

    bits = nth_bits(key, 0)
    place(body, 0, scale(bits, size))
    cells[scale(bits >> np.uint64(32), size), size - 1] = RESOURCE

    cells[body.y, 0] = RESOURCE  # keeps the start clear while the objects fall
    draws = _scatter(cells, TRAP, task.traps, size, key, 1)
    draws = _scatter(cells, STONE, task.stones - task.stones_per_width * width, bank, key, draws)
    if task.raft_parts:
        draws = _scatter(cells, A, 1, bank, key, draws)
        _scatter(cells, B, 1, bank, key, draws)
    cells[body.y, 0] = GRASS


@inlined
def _scatter(cells: Array, kind: int, count: int, columns: int, key: np.uint64, draws: int) -> int:
    while count > 0:
        bits = nth_bits(key, draws)
        draws += 1
        x, y = np.uint64(scale(bits, columns)), np.uint64(scale(bits >> np.uint64(32), len(cells)))
        if cells[y, x] == GRASS:
            cells[y, x] = kind
            count -= 1
    return draws
