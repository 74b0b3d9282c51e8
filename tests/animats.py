"""Animats for tests: hand-built, evolved, and those of the peer's recorded episodes."""

import functools
import gzip
import json
from pathlib import Path

import numpy as np

from rc_gym.kernels.jit.compiling import new_record
from rc_gym.kernels.world.placing import lay_out
from rc_gym.kernels.world.rules import BODY
from rc_gym.layout import LETTERS
from rc_gym.task import Task

DATA = Path(__file__).parent / "data"
INPUTS = ["grass", "resource", "stone", "water", "trap", "A", "B", "has stone", "has A", "has B"]
RESOURCE, STONE, WATER, TRAP, A, B, HAND_STONE, HAND_A, HAND_B = 1, 2, 4, 8, 16, 32, 64, 65, 66
ALWAYS = INPUTS[:7]


def build(units, outputs):
    """Each hidden unit is 1 if any of its inputs is, and each output weighs the units."""
    hidden, output = np.zeros((4, 10)), np.zeros((67, 4))
    for unit, names in enumerate(units):
        hidden[unit, [INPUTS.index(name) for name in names]] = 5
    for index, weights in outputs.items():
        output[index, : len(weights)] = weights
    return np.concatenate([hidden.ravel(), output.ravel()]).astype(np.float32)


FORAGER = build([ALWAYS], {RESOURCE: [1], TRAP: [-1], WATER: [-1]})
BRIDGE_BUILDER = build(
    [ALWAYS, ["has stone"], ["water"]],
    {RESOURCE: [1], TRAP: [-1], STONE: [1, -1], WATER: [-1, 1], HAND_STONE: [1, 0, -2]},
)
RAFT_BUILDER = build(
    [ALWAYS, ["has A"], ["has B"], ["water"]],
    {
        RESOURCE: [1],
        TRAP: [-1],
        A: [1],
        B: [1],
        WATER: [-3, 2, 2],
        HAND_A: [1, 0, 0, -2],
        HAND_B: [1, 0, 0, -2],
    },
)


@functools.cache
def peer_episodes():
    with gzip.open(DATA / "peer-episodes.jsonl.gz", "rt") as file:
        return [json.loads(line) for line in file]


def evolved():
    with np.load(DATA / "evolved.npz") as saved:
        return saved["phenotypes"]


def random_rows(course, map_number, task=None):
    """A random map of the task, as text."""
    task = task or Task()
    cells, body = np.zeros(task.shape, np.uint8), new_record(BODY)
    lay_out(cells, body, task.task_record(), task.own_maps, np.uint64(course), map_number)
    letters = {cell: letter for letter, cell in LETTERS.items()}
    rows = [[letters[cell] for cell in row] for row in cells]
    rows[body["y"]][body["x"]] = "@"
    return ["".join(row) for row in rows]
