"""Whether arrays from outside hold games that the other kernels can go on with in safety."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.world.games import IN_PLAY, OWN_MAPS, PLAN_BASE
from rc_gym.kernels.world.placing import START_MARK
from rc_gym.kernels.world.rules import GRASS, HANDS, KINDS, LOST_TIMEOUT, PLAYING
from rc_gym.kernels.world.senses import SITUATIONS


@kernel
def are_sound(
    games: Array,
    boards: Array,
    objects: Array,
    trails: Array,
    last_map: int,
    steps_in_halves: bool,
    scratch: Array,
) -> bool:
    """Whether all that serves as an index is in range. `scratch` has the shape of a map."""
    for index in range(len(games)):
        game, cells = games[index], boards[index, IN_PLAY]
        may_move = not (game.over or (steps_in_halves and game.hands_next))
        never_started = game.over and game.outcome == PLAYING
        first_map = 0 if never_started else min(last_map, 1)
        if not (
            _is_on_map(game.body, cells, game.task.steps - may_move)
            and _is_on_map(game.last, cells, game.task.steps)
            and PLAYING <= game.outcome <= LOST_TIMEOUT
            and 0 <= game.situation < SITUATIONS
            and first_map <= game.map <= last_map
            and _is_plan(game.plan_left, first_map, last_map)
            and _hold_only_kinds(boards[index])
            and _lists_each_once(objects[index], game.object_count, cells, scratch)
        ):
            return False
        for place in trails[index]:
            if place & 0xFF >= cells.shape[1] or place >> 8 >= cells.shape[0]:
                return False
    return True


@inlined
def _is_on_map(body: Record, cells: Array, most_steps: int) -> bool:
    inside = 0 <= body.x < cells.shape[1] and 0 <= body.y < cells.shape[0]
    return bool(inside and 0 <= body.carried < HANDS and 0 <= body.steps <= most_steps)


@inlined
def _is_plan(plan: int, first_map: int, last_map: int) -> bool:
    while plan >= PLAN_BASE:
        if not 1 <= plan % PLAN_BASE <= last_map:
            return False
        plan //= PLAN_BASE
    return first_map <= plan <= last_map


@inlined
def _hold_only_kinds(boards: Array) -> bool:
    flat, first_own = boards.flat, OWN_MAPS * boards[0].size
    in_play = own = 0
    for index in range(first_own):
        in_play |= flat[index]
    for index in range(first_own, boards.size):
        own |= flat[index]
    return in_play < KINDS and own & ~START_MARK < KINDS


@inlined
def _lists_each_once(objects: Array, count: int, cells: Array, unlisted: Array) -> bool:
    if not 0 <= count <= cells.size:
        return False
    for index in range(cells.size):
        unlisted.flat[index] = cells.flat[index]
    for index in range(count):
        x, y, cell = objects[index] & 0xFF, objects[index] >> 8 & 0xFF, objects[index] >> 16
        if x >= cells.shape[1] or y >= cells.shape[0] or cell == GRASS or unlisted[y, x] != cell:
            return False
        unlisted[y, x] = GRASS
    left = np.int64(0)
    for index in range(cells.size):
        left |= unlisted.flat[index]
    for index in range(count, len(objects)):
        left |= objects[index]
    return bool(left == 0)
