"""Back-propagation toward a teacher's outputs."""

import numpy as np

from evolution.kernels.network import (
    BLOCKS,
    ROW,
    decide,
    each_unit,
    hidden_layer,
    output_block,
    resolved,
)
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.lanes import (
    LANES,
    Lanes,
    filled,
    load,
    lowest_bit,
    maximum,
    minimum,
    shuffler,
    store,
)
from rc_gym.kernels.world.senses import inputs_of

# The steps of `_totals`. The first four stay within each group of four lanes.
_zip_low = shuffler(lambda lane: lane // 4 * 4 + (0, LANES, 1, LANES + 1)[lane % 4])
_zip_high = shuffler(lambda lane: lane // 4 * 4 + (2, LANES + 2, 3, LANES + 3)[lane % 4])
_pairs_low = shuffler(lambda lane: lane // 4 * 4 + (0, 1, LANES, LANES + 1)[lane % 4])
_pairs_high = shuffler(lambda lane: lane // 4 * 4 + (2, 3, LANES + 2, LANES + 3)[lane % 4])
_swap_4 = shuffler(lambda lane: lane ^ 4)
_swap_8 = shuffler(lambda lane: lane ^ 8)
_swap_12 = shuffler(lambda lane: lane ^ 12)


@kernel
def imitate(pupil: Record, teacher: Record, situations: Array, settings: Record) -> None:
    """Give `pupil` a lesson for each of the teacher's situations, in order."""
    rate, passes = settings.rate, settings.passes
    resolve, clip = settings.resolve_targets, settings.clip_learned
    for situation in situations:
        targets = int(np.int64(decide(teacher, situation))) * ROW
        for _ in range(passes):
            _lesson(pupil, inputs_of(situation), teacher.outputs, targets, rate, resolve, clip)


@inlined
def _lesson(
    pupil: Record, inputs: int, targets: Array, first: int, rate: float, resolve: bool, clip: bool
) -> None:
    hidden = hidden_layer(pupil, inputs)
    units = each_unit(hidden)
    steps = each_unit(hidden * rate)
    blame_0 = blame_1 = blame_2 = blame_3 = filled(-0.0)  # adding to -0.0 compiles to nothing
    for block in range(BLOCKS):
        start = block * LANES
        outputs = output_block(pupil, units, start)
        target = load(targets, first + start)
        error = ((resolved(target) if resolve else target) - outputs) * (1 - outputs * outputs)
        blame_0 = blame_0 + _adjust(pupil.output, start, error * steps[0], clip) * error
        blame_1 = blame_1 + _adjust(pupil.output, ROW + start, error * steps[1], clip) * error
        blame_2 = blame_2 + _adjust(pupil.output, 2 * ROW + start, error * steps[2], clip) * error
        blame_3 = blame_3 + _adjust(pupil.output, 3 * ROW + start, error * steps[3], clip) * error
    change = _totals(blame_0, blame_1, blame_2, blame_3) * ((1 - hidden * hidden) * rate)
    while inputs:
        _adjust(pupil.hidden, lowest_bit(inputs) * LANES, change, clip)
        inputs &= inputs - 1


@inlined
def _adjust(weights: Array, start: int, change: Lanes, clip: bool) -> Lanes:
    """Change sixteen weights, and return them as they were."""
    before = load(weights, start)
    after = before + change
    store(weights, start, minimum(maximum(after, -1), 1) if clip else after)
    return before


@inlined
def _totals(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """The sum of each operand's lanes, four times over, as `hidden_layer` holds its units."""
    ab = _zip_low(a, b) + _zip_high(a, b)
    cd = _zip_low(c, d) + _zip_high(c, d)
    groups = _pairs_low(ab, cd) + _pairs_high(ab, cd)
    return (groups + _swap_4(groups, 0)) + (_swap_8(groups, 0) + _swap_12(groups, 0))
