"""What a player is shown of a game. The shape of `out` says which observation it wants."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.world.games import IN_PLAY, step
from rc_gym.kernels.world.objects import NOWHERE, nearest, place_of
from rc_gym.kernels.world.rules import GRASS, KINDS, MOVE_X, MOVE_Y, MOVES
from rc_gym.kernels.world.senses import INPUTS, inputs_of, situation

OBJECT_BITS, HAND_BITS = 6, 3

# Where each part of the features begins.
NEAREST = MOVES * OBJECT_BITS
PER_NEAREST = 5
CARRIED = NEAREST + PER_NEAREST * OBJECT_BITS
POSITION = CARRIED + HAND_BITS
STEPS_LEFT = POSITION + 2
FEATURES = STEPS_LEFT + 1

# The planes of the grid that follow the objects'.
POSITION_PLANE = OBJECT_BITS
CARRIED_PLANES = POSITION_PLANE + 1
STEPS_PLANE = CARRIED_PLANES + HAND_BITS
PLANES = STEPS_PLANE + 1
MAX_STEPS_SHOWN = 255

_BITS = (np.arange(KINDS)[:, None] >> np.arange(OBJECT_BITS) & 1).astype(np.float32)

Report = tuple[int, bool, int, int, int, int, int]


@kernel
def observe_games(games: Array, boards: Array, objects: Array, which: Array, out: Array) -> None:
    """Fill a row of `out` for each game in `which`."""
    for nth, index in enumerate(which):
        _observe(games[index], boards[index, IN_PLAY], objects[index], out[nth])


@kernel
def look(games: Array, boards: Array, objects: Array, out: Array) -> Report:
    """Observe the first game, and return what Python would be slow to read from its record."""
    game = games[0]
    _observe(game, boards[0, IN_PLAY], objects[0], out)
    last = game.last
    return game.outcome, game.over, last.x, last.y, game.maps_completed, game.map, game.situation


@kernel
def step_and_look(
    games: Array, boards: Array, objects: Array, trails: Array, action: int, out: Array
) -> Report:
    """Both in one call, since the call costs more than they do."""
    step(games[0], boards[0], objects[0], trails[0], action)
    return look(games, boards, objects, out)


@subroutine
def _observe(game: Record, cells: Array, objects: Array, out: Array) -> None:
    if out.ndim == 3:
        _fill_grid(game, cells, out)
    elif len(out) == INPUTS:
        _fill_bits(out, 0, INPUTS, inputs_of(situation(cells, game.body)))
    else:
        _fill_features(game, cells, objects, out)


@inlined
def _fill_features(game: Record, cells: Array, objects: Array, out: Array) -> None:
    height, width = cells.shape
    x, y = game.body.x, game.body.y
    for move in range(MOVES):
        column, row = np.uint64(x + MOVE_X[move]), np.uint64(y + MOVE_Y[move])
        inside = column < np.uint64(width) and row < np.uint64(height)
        cell = cells[row, column] if inside else np.uint8(GRASS)
        for bit in range(OBJECT_BITS):
            out[move * OBJECT_BITS + bit] = _BITS[cell, bit]

    # Rounding in float64 first keeps the farthest offset at exactly 1.
    per_cell = 1 / (max(height, width) - 1)
    finds = nearest(objects, game.object_count, x, y)
    for bit in range(OBJECT_BITS):
        exists = finds[bit] != NOWHERE
        found_x, found_y = place_of(finds[bit])
        dx, dy = (found_x - x) * exists, (found_y - y) * exists
        at = NEAREST + PER_NEAREST * bit
        out[at] = exists
        out[at + 1] = dx * per_cell
        out[at + 2] = dy * per_cell
        out[at + 3] = min(max(dx, -1), 1)
        out[at + 4] = min(max(dy, -1), 1)

    _fill_bits(out, CARRIED, HAND_BITS, game.body.carried)
    out[POSITION] = x / (width - 1)
    out[POSITION + 1] = y / (height - 1)
    out[STEPS_LEFT] = 1 - game.body.steps / game.task.steps


@inlined
def _fill_bits(out: Array, at: int, count: int, bits: int) -> None:
    for bit in range(count):
        out[at + bit] = bits >> bit & 1


@inlined
def _fill_grid(game: Record, cells: Array, out: Array) -> None:
    body, flat = game.body, cells.flat
    for bit in range(OBJECT_BITS):
        plane = out[bit].flat
        for index in range(cells.size):
            plane[index] = flat[index] & 1 << bit != 0
    _fill(out[POSITION_PLANE], 0)
    out[POSITION_PLANE, body.y, body.x] = 1
    for bit in range(HAND_BITS):
        _fill(out[CARRIED_PLANES + bit], body.carried >> bit & 1)
    _fill(out[STEPS_PLANE], min(game.task.steps - body.steps, MAX_STEPS_SHOWN))


@inlined
def _fill(plane: Array, value: int) -> None:
    flat = plane.flat
    for index in range(plane.size):
        flat[index] = value
