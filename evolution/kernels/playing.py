"""An animat on a map."""

from typing import NamedTuple

import numpy as np

from evolution.kernels.network import decide, load_weights
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.landscape.roaming import roam, roaming_key
from rc_gym.kernels.landscape.steering import forget, steer_again
from rc_gym.kernels.world.placing import START_MARK, lay_out
from rc_gym.kernels.world.rules import (
    LOST_TIMEOUT,
    PLAYING,
    RESOURCE,
    STONE,
    TRAP,
    WATER,
    A,
    B,
    cell_under,
    enter,
    is_won,
    use_hands,
)
from rc_gym.kernels.world.senses import hands_to_use, situation

PILES = tuple(stone | a | b for b in (0, B) for a in (0, A) for stone in (0, STONE))
KINDS_IN_PLAY = tuple(sorted((RESOURCE, WATER, TRAP, *PILES[1:])))
"""The cells other than grass that can be on a map while it is in play."""
_IN_PLAY = np.uint64(sum(1 << kind for kind in KINDS_IN_PLAY))


class Arena(NamedTuple):
    """All that playing needs. None of it changes a later play, and it serves one thread."""

    task: Record
    own_maps: Array
    brain: Record
    landscape: Record
    body: Record
    cells: Array
    earlier_cells: Array
    trace: Array
    """A column for each step of a course: the lesson's situation, then x and y after the move."""
    recent_maps: Array
    """The maps last laid out, kept as own maps are, for the next animat on the same course."""
    recent: Array
    """Their course, and how many of them there are."""


@kernel
def play_map(arena: Arena, traced: int, whole_trace: np.bool_) -> int:
    """Play out `arena.cells` with `arena.brain`, tracing from column `traced` on.

    An animat has no memory, so once a state repeats without roaming it is bound to time out. The
    steps that it would still take are counted, and are traced only for `whole_trace`. Callers pass
    NumPy scalars, since Numba would compile this again for each Python literal.
    """
    task, _, brain, landscape, body, cells, earlier_cells, trace, _, _ = arena
    attract = repel = np.uint64(0)
    forget(landscape)
    changed, key = True, np.uint64(0)
    marked_state = marked_step = next_mark = -1
    while True:
        before = situation(cells, body)
        state = before << 16 | body.x << 8 | body.y
        if state == marked_state and not (changed and _differ(cells, earlier_cells)):
            _time_out(arena, traced, body.steps - marked_step, whole_trace)
            return LOST_TIMEOUT
        if body.steps >= next_mark:
            marked_state, marked_step, next_mark = state, body.steps, body.steps * 9 // 8 + 2
            if changed:
                _copy(cells, earlier_cells)
                changed = False

        wishes = decide(brain, before)
        now_attract, now_repel = brain.attract[wishes] & _IN_PLAY, brain.repel[wishes] & _IN_PLAY
        if now_attract != attract or now_repel != repel:
            attract, repel = now_attract, now_repel
            forget(landscape)

        move = steer_again(landscape, cells, body, attract, repel)
        if move == 0 and landscape.roams:
            key = key or roaming_key(cells)
            move, marked_state = roam(cells, body, key, task.steps - body.steps), -1

        column = np.uint64(traced + body.steps)
        outcome = enter(cells, body, move)
        entered = situation(cells, body) if outcome == PLAYING else before
        trace[0, column], trace[1, column], trace[2, column] = entered, body.x, body.y
        if outcome != PLAYING:
            return outcome

        was = cell_under(cells, body)
        outcome = use_hands(cells, body, task, hands_for_situation(brain, body, entered))
        if outcome != PLAYING:
            return outcome
        if cell_under(cells, body) != was:
            changed, key = True, np.uint64(0)
            kinds = np.uint64(1 << was | 1 << cell_under(cells, body))
            if (attract | repel) & kinds:
                forget(landscape)


@inlined
def hands_for_situation(brain: Record, body: Record, entered: int) -> int:
    wishes = decide(brain, entered)
    return hands_to_use(body, brain.pick_up[wishes], brain.put_down[wishes])


@subroutine
def play_course(
    arena: Arena, weights: Array, course: np.uint64, whole_trace: np.bool_
) -> tuple[int, int]:
    """Play maps 1 to 5 up to the first failure. Returns the maps completed and the steps."""
    load_weights(arena.brain, weights)
    steps = 0
    for completed in range(np.int64(arena.task.map_count)):
        begin_map(arena, course, completed)
        outcome = play_map(arena, steps, whole_trace)
        steps += arena.body.steps
        if not is_won(outcome):
            return completed, steps
    return int(np.int64(arena.task.map_count)), steps


@inlined
def begin_map(arena: Arena, course: np.uint64, index: int) -> None:
    """Lay out a map, or copy it if it is recent. A course's maps must be begun in order."""
    cells, body, recent = arena.cells, arena.body, arena.recent
    is_recent = recent[0] == course and index < np.int64(recent[1])
    maps = arena.recent_maps if is_recent else arena.own_maps
    lay_out(cells, body, arena.task, maps, course, index + 1)
    if not is_recent:
        _copy(cells, arena.recent_maps[index])
        arena.recent_maps[index, body.y, body.x] = START_MARK
        recent[0], recent[1] = course, index + 1


@kernel
def score_courses(arena: Arena, weights: Array, courses: Array) -> int:
    """The maps completed over all the courses."""
    total = 0
    for course in courses:
        total += play_course(arena, weights, course, np.False_)[0]
    return total


@kernel
def play_courses(
    arena: Arena, map_number: int, courses: Array, outcomes: Array, steps: Array, visits: Array
) -> None:
    """Play one map of each course with `arena.brain`, filling the arrays of a `Plays`."""
    body, trace = arena.body, arena.trace
    for index in range(len(courses)):
        lay_out(arena.cells, body, arena.task, arena.own_maps, courses[index], map_number)
        x, y = body.x, body.y
        outcomes[index] = play_map(arena, int(np.int64(0)), np.True_)
        steps[index] = body.steps
        for step in range(body.steps):
            visits[trace[2, step], trace[1, step]] += trace[1, step] != x or trace[2, step] != y
            x, y = trace[1, step], trace[2, step]


@inlined
def _time_out(arena: Arena, traced: int, period: int, whole_trace: np.bool_) -> None:
    if whole_trace:
        for column in range(traced + arena.body.steps, traced + arena.task.steps):
            for row in range(3):
                arena.trace[row, np.uint64(column)] = arena.trace[row, np.uint64(column - period)]
    arena.body.steps = arena.task.steps


@inlined
def _copy(source: Array, target: Array) -> None:
    for index in range(source.size):
        target.flat[index] = source.flat[index]


@inlined
def _differ(first: Array, second: Array) -> bool:
    differences = np.uint8(0)
    for index in range(first.size):
        differences = np.uint8(differences | first.flat[index] ^ second.flat[index])
    return bool(differences)
