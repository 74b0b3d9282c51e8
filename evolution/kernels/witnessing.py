"""Which situations an animat meets in play, and what it has to decide in each."""

import numpy as np

from evolution.kernels.playing import Arena, hands_for_situation, play_map
from rc_gym.kernels.jit.compiling import Array, inlined, kernel
from rc_gym.kernels.world.placing import lay_out
from rc_gym.kernels.world.rules import KINDS, RESOURCE, TRAP, cell_under, use_hands
from rc_gym.kernels.world.senses import situation

MEETINGS = np.dtype(
    [
        ("plays", np.int64),
        ("last_play", np.int64),
        ("moves", np.int64),  # chosen in this situation
        ("with_kind", np.int64, KINDS),  # of those, the ones with each kind of cell on the map
        ("entries", np.int64),  # steps that led into it, after which the hands were asked
    ],
    align=True,
)


@kernel
def witness(arena: Arena, course: np.uint64, meetings: Array) -> None:
    """Play every map of a course with `arena.brain`, and add to `meetings[situation]`."""
    task, own_maps, brain, _, body, cells, _, trace, _, _ = arena
    for index in range(np.int64(task.map_count)):
        lay_out(cells, body, task, own_maps, course, index + 1)
        play_map(arena, int(np.int64(0)), np.True_)
        steps = body.steps
        # The trace lacks what lay on the map, so its path is walked once more.
        lay_out(cells, body, task, own_maps, course, index + 1)
        play = np.int64(course) * task.map_count + index + 1
        for step in range(steps):
            met = meetings[_meet(arena, meetings, play)]
            met.moves += 1
            kinds = _kinds_on(cells)
            for kind in range(KINDS):
                met.with_kind[kind] += np.int64(kinds >> np.uint64(kind) & np.uint64(1))
            body.x, body.y = trace[1, step], trace[2, step]
            if not cell_under(cells, body) & (RESOURCE | TRAP):
                entered = _meet(arena, meetings, play)
                meetings[entered].entries += 1
                use_hands(cells, body, task, hands_for_situation(brain, body, entered))


@inlined
def _meet(arena: Arena, meetings: Array, play: int) -> int:
    seen = situation(arena.cells, arena.body)
    meetings[seen].plays += meetings[seen].last_play != play
    meetings[seen].last_play = play
    return seen


@inlined
def _kinds_on(cells: Array) -> np.uint64:
    kinds = np.uint64(0)
    for index in range(cells.size):
        kinds |= np.uint64(1) << np.uint64(cells.flat[index])
    return kinds
