"""Lessons that a user's function gives. The engine does the forward pass for it."""

import numpy as np

from evolution.kernels.genetics import clip_weights, copy_weights
from evolution.kernels.network import (
    GROUP,
    MAX_HIDDEN,
    MAX_WEIGHTS,
    ROW,
    decide,
    forward,
    load_weights,
    resolved,
)
from evolution.kernels.user_code import RAISED, call
from rc_gym.kernels.jit.compiling import Array, Record, subroutine
from rc_gym.kernels.jit.lanes import LANES, load, store
from rc_gym.kernels.world.senses import INPUTS, inputs_of

LARGEST_WEIGHT = 1e37  # a unit's sum then fits in float32
OVERFLOWED = RAISED + 1

_ROOM = -(-MAX_WEIGHTS // LANES) * LANES
DESK = np.dtype(
    [
        *((name, np.float32, _ROOM) for name in ("weights", "memory", "genotype")),
        *((name, np.float32, ROW) for name in ("outputs", "targets")),
        ("hidden", np.float32, MAX_HIDDEN),
        ("inputs", np.float32, LANES),
        ("stream", np.uint64, (1,)),
        ("step", np.int64),
        ("rate", np.float32),
    ],
    align=True,
)
"""Room for the largest network. A rule sees the same memory in the shapes of its own."""


@subroutine
def give_own_lessons(
    desk: Record,
    genotype: Array,
    phenotype: Array,
    pupil: Record,
    teacher: Record,
    situations: Array,
    settings: Record,
    stream: Array,
) -> int:
    """Change `phenotype` by a call of the rule for each situation. Returns 0, or its fault."""
    weights = desk.weights[: len(phenotype)]
    copy_weights(phenotype, weights)
    copy_weights(genotype, desk.genotype[: len(genotype)])
    for index in range(len(weights)):
        desk.memory[index] = 0
    desk.stream[0], desk.rate = stream[0], settings.rate
    for step, situation in enumerate(situations):
        inputs, targets = inputs_of(situation), int(np.int64(decide(teacher, situation))) * ROW
        for _ in range(settings.passes):
            desk.step = step
            for source in range(INPUTS):
                desk.inputs[source] = inputs >> source & 1
            for start in range(0, ROW, LANES):
                target = load(teacher.outputs, targets + start)
                store(
                    desk.targets, start, resolved(target) if settings.target_is_resolved else target
                )
            load_weights(pupil, weights)
            forward(pupil, inputs, desk.outputs, int(np.int64(0)))
            for unit in range(pupil.units):
                desk.hidden[unit] = pupil.activity[unit // GROUP, unit % GROUP]
            if call(settings.lesson_rule, desk) == RAISED:
                return RAISED
            # Checked before clipping, which could turn a NaN into a bound.
            overflowed = False
            for index in range(len(weights)):
                overflowed |= not abs(weights[index]) <= np.float32(LARGEST_WEIGHT)
            if overflowed:
                return OVERFLOWED
            if settings.clip_learned:
                clip_weights(weights, weights)
    copy_weights(weights, phenotype)
    stream[0] = desk.stream[0]
    return 0
