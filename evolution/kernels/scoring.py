"""Many animats on many courses, with a note of how each play went."""

import numpy as np

from evolution.kernels.network import load_weights
from evolution.kernels.playing import Arena, begin_map, play_map
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.world.rules import KINDS, is_won

PLAY = np.dtype(
    [
        ("steps", np.int16),
        ("outcome", np.int8),
        ("position", np.int8, 2),
        ("picked_up", np.uint8),
        ("put_down", np.uint8),
    ],
    align=True,
)


@kernel
def score_animats(
    arena: Arena, weights: Array, courses: Array, every_map: bool, completed: Array, plays: Array
) -> None:
    """Fill `completed[animat, course]` and `plays[animat, course, map]`, which start as zeros."""
    for animat in range(len(weights)):
        load_weights(arena.brain, weights[animat])
        for nth in range(len(courses)):
            in_a_row = 0
            for index in range(plays.shape[2]):
                begin_map(arena, courses[nth], index)
                outcome = play_map(arena, int(np.int64(0)), np.True_)
                _note(arena, outcome, plays[animat, nth, index])
                if is_won(outcome):
                    in_a_row += in_a_row == index
                elif not every_map:
                    break
            completed[animat, nth] = in_a_row


@inlined
def _note(arena: Arena, outcome: int, play: Record) -> None:
    trace, last = arena.trace, np.uint64(arena.body.steps - 1)
    # The trace has the hands before each step's work, and the body has them after the last.
    earlier, later = trace[0, last], np.int16(arena.body.carried * KINDS)
    gained, lost = np.int16(later & ~earlier), np.int16(earlier & ~later)
    for step in range(last):
        earlier, later = trace[0, np.uint64(step)], trace[0, np.uint64(step + 1)]
        gained, lost = np.int16(gained | later & ~earlier), np.int16(lost | earlier & ~later)
    play.steps, play.outcome = arena.body.steps, outcome
    play.position[0], play.position[1] = trace[1, last], trace[2, last]
    play.picked_up, play.put_down = gained // KINDS, lost // KINDS
