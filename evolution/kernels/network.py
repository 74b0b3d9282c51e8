"""The network, laid out for lanes, and the decisions that it makes.

Hidden units come in groups of four, and a last group is filled up with units whose weights are
zero. Functions take `groups` and `biased` as arguments, so that the compiler can unroll the usual
network, for which they are constants.
"""

import numpy as np

from evolution.kernels.numerics import tanh
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.jit.lanes import (
    LANES,
    Lanes,
    bits_above,
    filled,
    load,
    lowest_bit,
    ones_above,
    shuffler,
    store,
)
from rc_gym.kernels.world.senses import INPUTS, OUTPUTS, SITUATIONS, inputs_of

THRESHOLD = np.float32(0.3)

GROUP = 4
MAX_HIDDEN = 32
SOURCES = INPUTS + 1  # a hidden unit's bias is its weight from an input that is always 1
MAX_WEIGHTS = MAX_HIDDEN * (SOURCES + OUTPUTS) + OUTPUTS
BLOCKS = 5  # vectors that hold the outputs; the lanes left over stay zero
ROW = BLOCKS * LANES

BRAIN = np.dtype(
    [
        ("hidden", np.float32, (MAX_HIDDEN // GROUP, SOURCES, LANES)),  # a group, four times over
        ("output", np.float32, (MAX_HIDDEN, ROW)),
        ("output_biases", np.float32, ROW),
        # Room for one pass, forward and back.
        ("activity", np.float32, (MAX_HIDDEN // GROUP, LANES)),
        ("errors", np.float32, ROW),
        # What it has worked out so far, by situation.
        ("outputs", np.float32, (SITUATIONS, ROW)),
        ("known", np.uint8, SITUATIONS),
        ("attract", np.uint64, SITUATIONS),
        ("repel", np.uint64, SITUATIONS),
        ("pick_up", np.uint8, SITUATIONS),
        ("put_down", np.uint8, SITUATIONS),
        # Its shape.
        ("units", np.int64),
        ("groups", np.int64),
        ("biases", np.bool_),
    ],
    align=True,
)

_unit_0 = shuffler(lambda lane: lane // GROUP * GROUP)
_unit_1 = shuffler(lambda lane: lane // GROUP * GROUP + 1)
_unit_2 = shuffler(lambda lane: lane // GROUP * GROUP + 2)
_unit_3 = shuffler(lambda lane: lane // GROUP * GROUP + 3)
_evens = shuffler(lambda lane: 2 * lane)
_odds = shuffler(lambda lane: 2 * lane + 1)


@inlined
def is_usual(brain: Record) -> bool:
    return bool(brain.units == GROUP and not brain.biases)


@kernel
def load_weights(brain: Record, weights: Array) -> None:
    """Give a brain contiguous float32 weights, and make it forget its decisions."""
    if is_usual(brain):
        _load_usual(brain, weights)
    else:
        _exchange(brain, weights, brain.units, brain.biases, True)
    for situation in range(SITUATIONS):
        brain.known[situation] = False


@kernel
def store_weights(brain: Record, weights: Array) -> None:
    if is_usual(brain):
        _exchange(brain, weights, GROUP, False, False)
    else:
        _exchange(brain, weights, brain.units, brain.biases, False)


@inlined
def _exchange(brain: Record, weights: Array, units: int, biased: bool, inward: bool) -> None:
    """Copy the weights into a brain or out of it. This is what gives them their order."""
    first_output, first_bias = units * INPUTS, units * (INPUTS + OUTPUTS)
    for unit in range(units):
        for source in range(INPUTS + biased):
            index = np.uint64(unit * INPUTS + source if source < INPUTS else first_bias + unit)
            if inward:
                for lane in range(GROUP):
                    brain.hidden[unit // GROUP, source, lane * GROUP + unit % GROUP] = weights[
                        index
                    ]
            else:
                weights[index] = brain.hidden[unit // GROUP, source, unit % GROUP]
    for output in range(OUTPUTS):
        for unit in range(units):
            index = np.uint64(first_output + output * units + unit)
            if inward:
                brain.output[unit, output] = weights[index]
            else:
                weights[index] = brain.output[unit, output]
    for output in range(OUTPUTS * biased):
        index = np.uint64(first_bias + units + output)
        if inward:
            brain.output_biases[output] = weights[index]
        else:
            weights[index] = brain.output_biases[output]


@inlined
def _load_usual(brain: Record, weights: Array) -> None:
    """What `_exchange` does for four units, by whole vectors. Every play starts with it."""
    for source in range(INPUTS):
        for lane in range(LANES):
            brain.hidden[0, source, lane] = weights[lane % GROUP * INPUTS + source]
    for block in range(BLOCKS - 1):
        start = GROUP * (INPUTS + block * LANES)
        a, b = load(weights, start), load(weights, start + LANES)
        c, d = load(weights, start + 2 * LANES), load(weights, start + 3 * LANES)
        evens, odds = (_evens(a, b), _evens(c, d)), (_odds(a, b), _odds(c, d))
        store(brain.output, block * LANES, _evens(evens[0], evens[1]))
        store(brain.output, ROW + block * LANES, _evens(odds[0], odds[1]))
        store(brain.output, 2 * ROW + block * LANES, _odds(evens[0], evens[1]))
        store(brain.output, 3 * ROW + block * LANES, _odds(odds[0], odds[1]))
    for output in range((BLOCKS - 1) * LANES, OUTPUTS):
        for unit in range(GROUP):
            brain.output[unit, output] = weights[GROUP * (INPUTS + output) + unit]


@inlined
def activate(brain: Record, inputs: int, groups: int, biased: bool) -> None:
    """Work out `brain.activity`, the hidden units, for some input bits."""
    for group in range(groups):
        total, sources = filled(0), inputs | biased << INPUTS
        while sources:
            total = total + load(brain.hidden, (group * SOURCES + lowest_bit(sources)) * LANES)
            sources &= sources - 1
        store(brain.activity, group * LANES, tanh(total))


@inlined
def each_unit(group: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Each unit of a group in all lanes."""
    return _unit_0(group, 0), _unit_1(group, 0), _unit_2(group, 0), _unit_3(group, 0)


@inlined
def output_block(brain: Record, start: int, groups: int, biased: bool) -> Lanes:
    """Sixteen outputs of a brain that has been activated, from number `start` on."""
    weights = brain.output
    total = load(brain.output_biases, start) if biased else filled(-0.0)
    for group in range(groups):
        at, units = group * GROUP * ROW + start, each_unit(load(brain.activity, group * LANES))
        first = load(weights, at) * units[0] + load(weights, at + ROW) * units[1]
        second = load(weights, at + 2 * ROW) * units[2] + load(weights, at + 3 * ROW) * units[3]
        total = total + (first + second)  # adding to -0.0 compiles to nothing
    return tanh(total)


@subroutine
def forward(brain: Record, inputs: int, out: Array, start: int) -> None:
    """Put a `ROW` of outputs into `out`, from the flat index `start` on."""
    if is_usual(brain):
        _forward(brain, inputs, out, start, 1, False)
    else:
        _forward(brain, inputs, out, start, brain.groups, brain.biases)


@inlined
def _forward(brain: Record, inputs: int, out: Array, start: int, groups: int, biased: bool) -> None:
    activate(brain, inputs, groups, biased)
    for first in range(0, ROW, LANES):
        store(out, start + first, output_block(brain, first, groups, biased))


@inlined
def resolved(outputs: Lanes) -> Lanes:
    return ones_above(outputs, THRESHOLD) - ones_above(-THRESHOLD, outputs)


@inlined
def decide(brain: Record, situation: int) -> np.uint64:
    """Make sure that the brain holds its decision for a situation, and give the index of it."""
    index = np.uint64(situation)
    if not brain.known[index]:
        _work_out(brain, index)
    return index


@subroutine
def _work_out(brain: Record, index: np.uint64) -> None:
    situation = int(np.int64(index))
    forward(brain, inputs_of(situation), brain.outputs, situation * ROW)
    attract = repel = 0
    for block in range(BLOCKS):
        outputs = load(brain.outputs, situation * ROW + block * LANES)
        up, down = bits_above(outputs, THRESHOLD), bits_above(-THRESHOLD, outputs)
        if block < BLOCKS - 1:
            attract |= up << block * LANES
            repel |= down << block * LANES
        else:
            brain.pick_up[index], brain.put_down[index] = up, down
    brain.attract[index], brain.repel[index] = attract, repel
    brain.known[index] = True


@kernel
def resolve_outputs(brain: Record, inputs: Array, out: Array) -> None:
    """For each number of input bits, fill a float32 row of `ROW` with the resolved outputs."""
    for index in range(len(inputs)):
        forward(brain, inputs[index], out, index * ROW)
    for start in range(0, out.size, LANES):
        store(out, start, resolved(load(out, start)))
