"""What a player is shown of a game. The shape of `out` says which observation it wants."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.lanes import LANES, load, store
from rc_gym.kernels.world.games import GAME, IN_PLAY, step
from rc_gym.kernels.world.objects import NOWHERE, nearest, place_of
from rc_gym.kernels.world.rules import GRASS, KINDS, MAX_SIDE, MOVE_X, MOVE_Y, MOVES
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

# The view has the grid's planes but the last, and marks what is off the grid, not the player.
VIEW_REACH = 3
VIEW_SIDE = 2 * VIEW_REACH + 1
VIEW_PLANES = STEPS_PLANE
OUTSIDE_PLANE = POSITION_PLANE

_BITS = (np.arange(KINDS)[:, None] >> np.arange(LANES) & 1).astype(np.float32)
# Looking a number up is faster than converting it.
_NUMBERS = np.arange(-MAX_SIDE, MAX_SIDE, dtype=np.float32)
_SIGNS = np.sign(_NUMBERS)


@kernel
def observe_games(games: Array, boards: Array, objects: Array, which: Array, out: Array) -> None:
    """Fill a row of `out` for each game in `which`."""
    for nth, index in enumerate(which):
        _observe(games[index], boards[index, IN_PLAY], objects[index], out[nth])


@kernel
def report_games(games: Array, positions: Array, numbers: Array, over: Array) -> None:
    """What Python would be slow to read from the records. `numbers` has a row for each field."""
    for index in range(len(games)):
        game = games[index]
        positions[index, 0], positions[index, 1] = game.last.x, game.last.y
        numbers[0, index] = game.outcome
        numbers[1, index] = game.maps_completed
        numbers[2, index] = game.map
        numbers[3, index] = game.situation
        over[index] = game.over


@kernel
def step_and_look(
    game_bytes: Array, boards: Array, objects: Array, trails: Array, action: int, out: Array
) -> tuple[int, bool, int, int, int, int, int]:
    """Step the first game unless `action` is negative, observe it, and report on it.

    The call costs more than all that, and less if the records come as bytes.
    """
    game = game_bytes.view(GAME)[0]
    if action >= 0 and not game.over:
        step(game, boards[0], objects[0], trails[0], action)
    _observe(game, boards[0, IN_PLAY], objects[0], out)
    last = game.last
    return game.outcome, game.over, last.x, last.y, game.maps_completed, game.map, game.situation


@inlined
def _observe(game: Record, cells: Array, objects: Array, out: Array) -> None:
    if out.ndim == 3:
        if len(out) == VIEW_PLANES:
            _fill_view(game.body, cells, out)
        else:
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
        # This writes past its own six numbers, onto some that are filled later.
        store(out, move * OBJECT_BITS, load(_BITS, cell * LANES))

    farthest = _number(max(height, width) - 1)
    finds = nearest(objects, game.object_count, x, y)
    for bit in range(OBJECT_BITS):
        exists = finds[bit] != NOWHERE
        found_x, found_y = place_of(finds[bit])
        dx, dy = (found_x - x) * exists, (found_y - y) * exists
        at = NEAREST + PER_NEAREST * bit
        out[at] = _number(exists)
        out[at + 1] = _number(dx) / farthest
        out[at + 2] = _number(dy) / farthest
        out[at + 3] = _SIGNS[np.uint64(dx + MAX_SIDE)]
        out[at + 4] = _SIGNS[np.uint64(dy + MAX_SIDE)]

    for bit in range(HAND_BITS):
        out[CARRIED + bit] = _BITS[np.uint64(game.body.carried), bit]
    out[POSITION] = _number(x) / _number(width - 1)
    out[POSITION + 1] = _number(y) / _number(height - 1)
    out[STEPS_LEFT] = 1 - game.body.steps / game.task.steps


@inlined
def _number(whole: int) -> np.float32:
    return np.float32(_NUMBERS[np.uint64(whole + MAX_SIDE)])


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
def _fill_view(body: Record, cells: Array, out: Array) -> None:
    height, width = cells.shape
    for y in range(VIEW_SIDE):
        for x in range(VIEW_SIDE):
            column, row = np.uint64(body.x + x - VIEW_REACH), np.uint64(body.y + y - VIEW_REACH)
            inside = column < np.uint64(width) and row < np.uint64(height)
            cell = cells[row, column] if inside else np.uint8(1 << OUTSIDE_PLANE)
            for bit in range(OUTSIDE_PLANE + 1):
                out[bit, y, x] = cell >> bit & 1
    for bit in range(HAND_BITS):
        _fill(out[CARRIED_PLANES + bit], body.carried >> bit & 1)


@inlined
def _fill(plane: Array, value: int) -> None:
    flat = plane.flat
    for index in range(plane.size):
        flat[index] = value
