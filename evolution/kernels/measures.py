"""The arithmetic behind the measures of variety. Each is linear in the population's size."""

import numpy as np

from evolution.kernels.network import activate, is_usual, load_weights, output_block, resolved
from evolution.kernels.numerics import log
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.lanes import LANES, store
from rc_gym.kernels.jit.streams import scramble


@kernel
def find_originals(rows: Array, table: Array, originals: Array) -> None:
    """For each uint32 row, the first row equal to it.

    `table` is zeroed room for a hash table: a power of two, at least twice the number of rows.
    """
    mask = len(table) - 1
    for index in range(len(rows)):
        digest = np.uint32(0)
        for column in range(rows.shape[1]):
            salted = np.uint32(rows[index, column] + np.uint32(column * 0x9E3779B9))
            salted = np.uint32(np.uint32(salted ^ salted >> np.uint32(15)) * np.uint32(0x85EBCA6B))
            digest = np.uint32(digest + np.uint32(salted ^ salted >> np.uint32(13)))
        place = int(np.int64(scramble(np.uint64(digest)))) & mask
        while table[place] and _differ(rows, table[place] - 1, index):
            place = (place + 1) & mask
        if not table[place]:
            table[place] = index + 1
        originals[index] = table[place] - 1


@inlined
def _differ(rows: Array, one: int, other: int) -> bool:
    different = False
    for column in range(rows.shape[1]):
        different |= rows[np.uint64(one), column] != rows[np.uint64(other), column]
    return different


@kernel
def scatter(rows: Array, sums: Array) -> float:
    """The sum of squared distances from the mean row. `sums` is two zeroed float64 rows."""
    for index in range(len(rows)):
        for column in range(rows.shape[1]):
            # Measuring from the first row keeps the digits when rows are close.
            deviation = np.float64(rows[index, column]) - np.float64(rows[0, column])
            sums[0, column] += deviation
            sums[1, column] += deviation * deviation
    total = 0.0
    for column in range(rows.shape[1]):
        total += sums[1, column] - sums[0, column] * sums[0, column] / len(rows)
    return total


@kernel
def count_matches(codes: Array, counts: Array) -> int:
    """Over all columns, the pairs of rows that agree. `counts` is zeroed, `[column, code]`."""
    matches = 0
    for index in range(len(codes)):
        for column in range(codes.shape[1]):
            matches += counts[column, codes[index, column]]
            counts[column, codes[index, column]] += 1
    return matches


@kernel
def entropy_in_bits(counts: Array) -> float:
    total, entropy = 0, 0.0
    for count in counts:
        total += count
    for count in counts:
        if count:
            entropy += count / total * log(total / count)
    return entropy / log(2.0)


@kernel
def read_behaviour(
    phenotypes: Array,
    brain: Record,
    inputs: Array,
    outputs: Array,
    places: Array,
    room: Array,
    out: Array,
) -> None:
    """Resolve up to 16 `outputs` for each of `inputs`, and keep the given flat `places` of them."""
    for index in range(len(phenotypes)):
        load_weights(brain, phenotypes[index])
        # The wanted outputs move to the first block. They ascend, so none is overwritten early.
        for lane in range(len(outputs)):
            brain.output_biases[lane] = brain.output_biases[outputs[lane]]
            for unit in range(brain.units):
                brain.output[unit, lane] = brain.output[unit, outputs[lane]]
        if is_usual(brain):
            _resolve_first_block(brain, inputs, room, 1, False)
        else:
            _resolve_first_block(brain, inputs, room, brain.groups, brain.biases)
        for column in range(len(places)):
            out[index, column] = room[places[column]]


@inlined
def _resolve_first_block(
    brain: Record, inputs: Array, room: Array, groups: int, biased: bool
) -> None:
    for row in range(len(inputs)):
        activate(brain, inputs[row], groups, biased)
        store(room, row * LANES, resolved(output_block(brain, 0, groups, biased)))
