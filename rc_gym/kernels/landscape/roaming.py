"""The random step of an animat that has no higher neighbour.

The draw is a hash of the cells, the place and the clock. So a play needs no random stream, and
repeats exactly in a tournament, an evaluation and an env.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, subroutine
from rc_gym.kernels.jit.streams import nth_bits, scale, scramble
from rc_gym.kernels.world.rules import MOVE_X, MOVE_Y, MOVES, is_inside


@subroutine
def roaming_key(cells: Array) -> np.uint64:
    """A hash of the cells."""
    total = np.uint32(0)
    for index in range(cells.size):
        salt = np.uint32(np.uint32(index + 1) * np.uint32(0x9E3779B9))
        weight = np.uint32(salt ^ salt >> np.uint32(15))
        total = np.uint32(total + np.uint32(weight * np.uint32(cells.flat[index])))
    return scramble(np.uint64(total))


@inlined
def roam(cells: Array, body: Record, key: np.uint64, steps_left: int) -> int:
    """Any move that keeps to the grid, staying among them, each with the same chance."""
    draw = (steps_left << 16 | body.y << 8 | body.x) << 8
    while True:
        move = scale(nth_bits(key, draw), MOVES)
        if is_inside(cells, body.x + MOVE_X[move], body.y + MOVE_Y[move]):
            return move
        draw += 1
