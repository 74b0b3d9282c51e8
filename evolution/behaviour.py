"""The outputs that can matter in play, and what animats resolve them to."""

import itertools

import numpy as np
from numpy.typing import NDArray

from evolution.anatomy import Anatomy
from evolution.config import Config
from evolution.kernels.measures import read_behaviour
from evolution.kernels.playing import KINDS_IN_PLAY, PILES
from rc_gym.kernels.jit.lanes import LANES
from rc_gym.kernels.world.rules import HANDS, KINDS, RESOURCE, STONE, TRAP, WATER, A, B, objects_of
from rc_gym.kernels.world.senses import inputs_of
from rc_gym.task import Task

_OUTPUTS = (*KINDS_IN_PLAY, KINDS, KINDS + 1, KINDS + 2)
_FINAL_INPUTS = (RESOURCE.bit_length(), TRAP.bit_length())  # the map is over before these are read


def coding_weights(anatomy: Anatomy) -> NDArray[np.intp]:
    """The weights that can change a path: 84 of the usual 308. The others are introns."""
    hidden, output, hidden_biases, output_biases = anatomy.layer_indices().values()
    parts = np.delete(hidden, _FINAL_INPUTS, axis=1), output[list(_OUTPUTS)], hidden_biases
    return np.concatenate([*parts, output_biases[list(_OUTPUTS) * anatomy.biases]], axis=None)


def outputs_that_matter(task: Task) -> list[tuple[int, int]]:
    """The pairs (situation, output) that can change a play on the task's random maps."""
    anywhere = task.put_down == "anywhere"
    absent = 0 if task.raft_parts or task.layouts else A | B
    piles = [pile for pile in PILES if anywhere or pile.bit_count() <= 1]
    pairs = []
    for cell, hands in itertools.product([*piles, WATER], range(HANDS)):
        carried = objects_of.py_func(hands)  # type: ignore[attr-defined]
        if cell & carried & (A | B) or (cell | carried) & absent:
            continue
        # There is one A and one B: underfoot or in hand, they are nowhere else.
        elsewhere = ~((cell | carried) & (A | B) | absent)
        kinds = {RESOURCE, WATER, TRAP, cell, *(pile for pile in piles if pile & elsewhere == pile)}
        outputs = [] if cell == WATER else sorted(kinds - {0})
        usable = cell & ~carried | (carried & ~cell if anywhere or cell == WATER else 0)
        outputs += [KINDS + hand for hand, item in enumerate((STONE, A, B)) if usable & item]
        pairs += [(cell + hands * KINDS, output) for output in outputs]
    return pairs


class BehaviourReader:
    """Turns rows of weights into rows of -1, 0 and 1, one for each of `outputs_that_matter`."""

    def __init__(self, config: Config) -> None:
        tasks = config.season_tasks
        pairs = list(dict.fromkeys(pair for task in tasks for pair in outputs_that_matter(task)))
        situations = sorted({situation for situation, _ in pairs})
        self._brain = config.new_brain()
        self._inputs = inputs_of.py_func(np.array(situations))  # type: ignore[attr-defined]
        self._outputs = np.array(_OUTPUTS, np.uint64)
        self._places = np.array(
            [situations.index(seen) * LANES + _OUTPUTS.index(output) for seen, output in pairs],
            np.uint64,
        )
        self._room = np.zeros(len(situations) * LANES, np.float32)

    def __call__(self, phenotypes: NDArray[np.float32]) -> NDArray[np.int8]:
        rows = np.empty((len(phenotypes), len(self._places)), np.int8)
        read_behaviour(
            phenotypes, self._brain, self._inputs, self._outputs, self._places, self._room, rows
        )
        return rows
