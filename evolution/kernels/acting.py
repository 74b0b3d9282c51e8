"""An animat as a policy: from grid observations to actions.

The records come in arrays of one, which Python passes several times faster than bare ones.
"""

import numpy as np

from evolution.kernels.network import decide
from evolution.kernels.playing import hands_for_situation
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.landscape.roaming import roam, roaming_key
from rc_gym.kernels.landscape.steering import steer, survey
from rc_gym.kernels.world.observing import (
    CARRIED_PLANES,
    MAX_STEPS_SHOWN,
    POSITION_PLANE,
    STEPS_PLANE,
)
from rc_gym.kernels.world.rules import MOVES, PLAYING, enter
from rc_gym.kernels.world.senses import situation


@kernel
def act(
    brains: Array, landscapes: Array, bodies: Array, cells: Array, planes: Array, beyond: int
) -> int:
    """The action for one grid observation, or -1 if that shows no animat.

    `beyond` stands in for the steps left past the most that the observation can show.
    """
    brain, landscape, body = brains[0], landscapes[0], bodies[0]
    if not _read(planes, cells, body):
        return -1
    wishes = decide(brain, situation(cells, body))
    move = steer(landscape, cells, body, brain.attract[wishes], brain.repel[wishes])
    if move == 0 and landscape.roams:
        left = int(np.int64(planes[STEPS_PLANE, 0, 0]))
        move = roam(cells, body, roaming_key(cells), left + beyond * (left == MAX_STEPS_SHOWN))
    if enter(cells, body, move) != PLAYING:
        return move
    return move + MOVES * hands_for_situation(brain, body, situation(cells, body))


@kernel
def look(brains: Array, landscapes: Array, bodies: Array, cells: Array, planes: Array) -> int:
    """Make an observation's landscape the current one. Returns its situation, or -1."""
    brain, landscape, body = brains[0], landscapes[0], bodies[0]
    if not _read(planes, cells, body):
        return -1
    wishes = decide(brain, situation(cells, body))
    survey(landscape, cells, brain.attract[wishes], brain.repel[wishes])
    return situation(cells, body)


@inlined
def _read(planes: Array, cells: Array, body: Record) -> bool:
    size = cells.size
    place = -1
    for index in range(size):
        cell = 0
        for plane in range(POSITION_PLANE):
            cell |= (planes.flat[plane * size + index] != 0) << plane
        cells.flat[index] = cell
    for index in range(size):
        place = max(place, index if planes.flat[POSITION_PLANE * size + index] else -1)
    body.y, body.x = divmod(place, cells.shape[1])
    body.carried = 0
    for hand in range(STEPS_PLANE - CARRIED_PLANES):
        body.carried |= np.int64(planes[CARRIED_PLANES + hand, 0, 0] != 0) << hand
    return place >= 0
