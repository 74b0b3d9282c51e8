"""Episodes: the rules of a step, carried from one map of a course to the next.

A game is a `GAME` record and three arrays. `boards` holds the cells in play, those of the map last
won, and any maps of the user's own. `objects` lists the cells in play, and `trail` has the
`y << 8 | x` after each step of the map. Kernels for many games take these with one more dimension.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.jit.streams import below, next_bits
from rc_gym.kernels.world.objects import list_objects, relist
from rc_gym.kernels.world.placing import lay_out
from rc_gym.kernels.world.rules import (
    BODY,
    MOVES,
    PLAYING,
    TASK,
    cell_under,
    enter,
    is_won,
    use_hands,
)
from rc_gym.kernels.world.senses import situation

IN_PLAY, LAST_WON, OWN_MAPS = range(3)

# A plan is a list of maps as one number, whose lowest digit in this base is the first map.
PLAN_BASE = 8

GAME = np.dtype(
    [
        ("body", BODY),
        ("task", TASK),
        ("stream", np.uint64, (1,)),
        ("course", np.uint64),
        ("plan", np.int32),  # for the next episode
        ("plan_left", np.int32),
        ("object_count", np.int32),
        ("over", np.bool_),
        ("hands_next", np.bool_),  # between the two halves of a step
        # The rest is about the last step, and so about the old map if a new one has begun.
        ("last", BODY),
        ("outcome", np.int64),
        ("map", np.int64),
        ("situation", np.int64),
        ("maps_completed", np.int64),
    ],
    align=True,
)


@kernel
def start_games(
    games: Array,
    boards: Array,
    objects: Array,
    which: Array,
    courses: Array,
    course_pool: Array,
    layout_pool: Array,
) -> None:
    """Start an episode in some games, on the given `courses` or, with none given, random ones.

    Those come from `course_pool` unless it is empty. A course is an index into any `layout_pool`.
    """
    for nth, index in enumerate(which):
        game, cells = games[index], boards[index, IN_PLAY]
        if len(courses):
            game.course = courses[nth]
        elif len(course_pool):
            game.course = course_pool[below(game.stream, len(course_pool))]
        else:
            game.course = next_bits(game.stream)
        if len(layout_pool):
            _copy(layout_pool[game.course], boards[index, OWN_MAPS])
        game.plan_left = game.plan
        _begin_map(game, boards[index], objects[index])
        game.over = game.hands_next = False
        game.maps_completed = 0
        _note(game, cells, PLAYING)


@kernel
def step_games(games: Array, boards: Array, objects: Array, trails: Array, actions: Array) -> None:
    """Take a step in each game that is not over."""
    for index in range(len(games)):
        if not games[index].over:
            step(games[index], boards[index], objects[index], trails[index], actions[index])


@inlined
def step(game: Record, boards: Array, objects: Array, trail: Array, action: int) -> None:
    outcome = move_body(game, boards[IN_PLAY], trail, action % MOVES)
    if outcome == PLAYING:
        outcome = move_hands(game, boards[IN_PLAY], objects, action // MOVES)
    conclude(game, boards, objects, outcome)


@inlined
def move_body(game: Record, cells: Array, trail: Array, move: int) -> int:
    body = game.body
    outcome = enter(cells, body, move)
    trail[body.steps - 1] = body.y << 8 | body.x
    return outcome


@inlined
def move_hands(game: Record, cells: Array, objects: Array, hands: int) -> int:
    body = game.body
    before = cell_under(cells, body)
    outcome = use_hands(cells, body, game.task, hands)
    after = cell_under(cells, body)
    if after != before:
        game.object_count = relist(objects, game.object_count, body.x, body.y, after)
    return outcome


@inlined
def conclude(game: Record, boards: Array, objects: Array, outcome: int) -> None:
    """Note what a step did, and go on to the next map or end the episode if it calls for that."""
    _note(game, boards[IN_PLAY], outcome)
    if outcome == PLAYING:
        return
    game.maps_completed += is_won(outcome)
    if is_won(outcome) and game.plan_left >= PLAN_BASE:
        _copy(boards[IN_PLAY], boards[LAST_WON])
        game.plan_left //= PLAN_BASE
        _begin_map(game, boards, objects)
    else:
        game.over = True


@subroutine
def _begin_map(game: Record, boards: Array, objects: Array) -> None:
    cells, map_number = boards[IN_PLAY], game.plan_left % PLAN_BASE
    lay_out(cells, game.body, game.task, boards[OWN_MAPS:], game.course, map_number)
    game.object_count = list_objects(objects, game.object_count, cells)


@inlined
def _note(game: Record, cells: Array, outcome: int) -> None:
    game.last = game.body
    game.outcome = outcome
    game.map = game.plan_left % PLAN_BASE
    game.situation = situation(cells, game.body)


@inlined
def _copy(source: Array, target: Array) -> None:
    for y in range(source.shape[0]):
        for x in range(source.shape[1]):
            target[y, x] = source[y, x]
