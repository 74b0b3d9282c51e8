"""The 10-4-67 network, laid out for lanes, and the decisions that it makes."""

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

HIDDEN = 4
FIRST_OUTPUT_WEIGHT = HIDDEN * INPUTS
WEIGHTS = FIRST_OUTPUT_WEIGHT + OUTPUTS * HIDDEN
THRESHOLD = np.float32(0.3)
BLOCKS = 5  # vectors that hold the outputs; the lanes left over stay zero
ROW = BLOCKS * LANES

BRAIN = np.dtype(
    [
        ("hidden", np.float32, (INPUTS, LANES)),  # lane `i` is for hidden unit `i % 4`
        ("output", np.float32, (HIDDEN, ROW)),
        # What it has worked out so far, by situation.
        ("outputs", np.float32, (SITUATIONS, ROW)),
        ("known", np.uint8, SITUATIONS),
        ("attract", np.uint64, SITUATIONS),
        ("repel", np.uint64, SITUATIONS),
        ("pick_up", np.uint8, SITUATIONS),
        ("put_down", np.uint8, SITUATIONS),
    ],
    align=True,
)

_unit_0 = shuffler(lambda lane: lane // HIDDEN * HIDDEN)
_unit_1 = shuffler(lambda lane: lane // HIDDEN * HIDDEN + 1)
_unit_2 = shuffler(lambda lane: lane // HIDDEN * HIDDEN + 2)
_unit_3 = shuffler(lambda lane: lane // HIDDEN * HIDDEN + 3)
_evens = shuffler(lambda lane: 2 * lane)
_odds = shuffler(lambda lane: 2 * lane + 1)


@kernel
def load_weights(brain: Record, weights: Array) -> None:
    """Give a brain 308 contiguous float32 weights, and make it forget its decisions."""
    for source in range(INPUTS):
        for lane in range(LANES):
            brain.hidden[source, lane] = weights[lane % HIDDEN * INPUTS + source]
    for block in range(BLOCKS - 1):
        start = FIRST_OUTPUT_WEIGHT + block * LANES * HIDDEN
        a, b = load(weights, start), load(weights, start + LANES)
        c, d = load(weights, start + 2 * LANES), load(weights, start + 3 * LANES)
        evens, odds = (_evens(a, b), _evens(c, d)), (_odds(a, b), _odds(c, d))
        store(brain.output, block * LANES, _evens(evens[0], evens[1]))
        store(brain.output, ROW + block * LANES, _evens(odds[0], odds[1]))
        store(brain.output, 2 * ROW + block * LANES, _odds(evens[0], evens[1]))
        store(brain.output, 3 * ROW + block * LANES, _odds(odds[0], odds[1]))
    for output in range((BLOCKS - 1) * LANES, OUTPUTS):
        for unit in range(HIDDEN):
            brain.output[unit, output] = weights[FIRST_OUTPUT_WEIGHT + output * HIDDEN + unit]
    for situation in range(SITUATIONS):
        brain.known[situation] = False


@kernel
def store_weights(brain: Record, weights: Array) -> None:
    for unit in range(HIDDEN):
        for source in range(INPUTS):
            weights[unit * INPUTS + source] = brain.hidden[source, unit]
    for output in range(OUTPUTS):
        for unit in range(HIDDEN):
            weights[FIRST_OUTPUT_WEIGHT + output * HIDDEN + unit] = brain.output[unit, output]


@inlined
def hidden_layer(brain: Record, inputs: int) -> Lanes:
    """The hidden units for some input bits, four times over."""
    total = filled(0)
    while inputs:
        total = total + load(brain.hidden, lowest_bit(inputs) * LANES)
        inputs &= inputs - 1
    return tanh(total)


@inlined
def each_unit(hidden: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Each hidden unit in all lanes."""
    return _unit_0(hidden, 0), _unit_1(hidden, 0), _unit_2(hidden, 0), _unit_3(hidden, 0)


@inlined
def output_block(brain: Record, units: tuple[Lanes, Lanes, Lanes, Lanes], start: int) -> Lanes:
    """Sixteen outputs, from number `start` on."""
    weights = brain.output
    first = load(weights, start) * units[0] + load(weights, ROW + start) * units[1]
    second = load(weights, 2 * ROW + start) * units[2] + load(weights, 3 * ROW + start) * units[3]
    return tanh(first + second)


@inlined
def resolved(outputs: Lanes) -> Lanes:
    return ones_above(outputs, THRESHOLD) - ones_above(-THRESHOLD, outputs)


@inlined
def resolved_bits(outputs: Lanes) -> tuple[int, int]:
    """The lanes that resolve to +1, and those that resolve to -1."""
    return bits_above(outputs, THRESHOLD), bits_above(-THRESHOLD, outputs)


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
    units = each_unit(hidden_layer(brain, inputs_of(situation)))
    attract = repel = 0
    for block in range(BLOCKS):
        outputs = output_block(brain, units, block * LANES)
        store(brain.outputs, situation * ROW + block * LANES, outputs)
        up, down = resolved_bits(outputs)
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
        units = each_unit(hidden_layer(brain, inputs[index]))
        for start in range(0, ROW, LANES):
            store(out, index * ROW + start, resolved(output_block(brain, units, start)))
