"""How far a game is from a win by raft, as the crow flies."""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.world.games import GAME
from rc_gym.kernels.world.objects import NOWHERE, moves_to, nearest, place_of
from rc_gym.kernels.world.rules import HAND_A, HAND_B, PLAYING

PART_COST = 5


@kernel
def measure_ways(game_bytes: Array, objects: Array, ways: Array) -> None:
    games = game_bytes.view(GAME)
    for index in range(len(games)):
        ways[index] = _way_left(games[index], objects[index])


@kernel
def measure_progress(game_bytes: Array, objects: Array, ways: Array) -> None:
    """Turn the `ways` from before a step into what it took off them, if it stayed within a map."""
    games = game_bytes.view(GAME)
    for index in range(len(games)):
        game = games[index]
        if game.outcome == PLAYING and game.body.steps > 0:
            ways[index] -= _way_left(game, objects[index])
        else:
            ways[index] = 0


@subroutine
def _way_left(game: Record, objects: Array) -> int:
    """The moves through the missing parts to water or, with no raft to build, to the resource."""
    body, count = game.body, game.object_count
    resource, _, water, _, a, b = nearest(objects, count, body.x, body.y)
    needs_a, needs_b = not body.carried & HAND_A, not body.carried & HAND_B
    if water == NOWHERE or (needs_a and a == NOWHERE) or (needs_b and b == NOWHERE):
        return 0 if resource == NOWHERE else moves_to(resource)
    if needs_a and needs_b:
        (a_x, a_y), (b_x, b_y) = place_of(a), place_of(b)
        a_first = moves_to(a) + _on_to_water(objects, count, b)
        b_first = moves_to(b) + _on_to_water(objects, count, a)
        return min(a_first, b_first) + max(abs(a_x - b_x), abs(a_y - b_y)) + 2 * PART_COST
    if needs_a or needs_b:
        part = a if needs_a else b
        return moves_to(part) + _on_to_water(objects, count, part) + PART_COST
    return moves_to(water)


@inlined
def _on_to_water(objects: Array, count: int, part: np.int32) -> int:
    x, y = place_of(part)
    _, _, water, _, _, _ = nearest(objects, count, x, y)
    return moves_to(water)
