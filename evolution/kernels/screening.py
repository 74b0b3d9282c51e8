"""A quick look at how often animats win one map."""

import numpy as np

from evolution.kernels.network import load_weights
from evolution.kernels.playing import Arena, play_map
from rc_gym.kernels.jit.compiling import Array, kernel
from rc_gym.kernels.world.placing import lay_out
from rc_gym.kernels.world.rules import is_won


@kernel
def screen(
    arena: Arena, map_number: int, rows: Array, first_course: int, limits: Array, shares: Array
) -> None:
    """For each row of weights, the share that it wins of as many plays as it takes to tell.

    `limits` holds the most plays; the lead of wins over losses that ends them; the losses that a
    win makes up for; and the losses, not made up for, that end them.
    """
    most, lead, worth, patience = limits[0], limits[1], limits[2], limits[3]
    for row in range(len(rows)):
        load_weights(arena.brain, rows[row])
        wins = losses = 0
        while wins + losses < most and wins - losses < lead and losses - worth * wins < patience:
            course = np.uint64(first_course + row * most + wins + losses)
            lay_out(arena.cells, arena.body, arena.task, arena.own_maps, course, map_number)
            if is_won(play_map(arena, int(np.int64(0)), np.False_)):
                wins += 1
            else:
                losses += 1
        shares[row] = wins / (wins + losses)
