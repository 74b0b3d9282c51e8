"""Back-propagation toward a teacher's outputs."""

import numpy as np

from evolution.kernels.network import (
    GROUP,
    ROW,
    SOURCES,
    activate,
    decide,
    each_unit,
    is_usual,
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
from rc_gym.kernels.world.senses import INPUTS, inputs_of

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
    if is_usual(pupil):
        _lessons(pupil, teacher, situations, settings, 1, False)
    else:
        _lessons(pupil, teacher, situations, settings, pupil.groups, pupil.biases)


@inlined
def _lessons(
    pupil: Record, teacher: Record, situations: Array, settings: Record, groups: int, biased: bool
) -> None:
    rate, passes = settings.rate, settings.passes
    resolve, clip = settings.target_is_resolved, settings.clip_learned
    for situation in situations:
        inputs, targets = inputs_of(situation), int(np.int64(decide(teacher, situation))) * ROW
        for _ in range(passes):
            activate(pupil, inputs, groups, biased)
            for start in range(0, ROW, LANES):
                outputs = output_block(pupil, start, groups, biased)
                target = load(teacher.outputs, targets + start)
                miss = (resolved(target) if resolve else target) - outputs
                error = miss * (1 - outputs * outputs)
                store(pupil.errors, start, error)
                if biased:
                    _adjust(pupil.output_biases, start, error * rate, clip)
            for group in range(groups):
                _propagate(pupil, group, inputs | biased << INPUTS, rate, clip)


@inlined
def _propagate(pupil: Record, group: int, sources: int, rate: float, clip: bool) -> None:
    """Change the weights out of a group of hidden units, and those into it."""
    hidden, weights = load(pupil.activity, group * LANES), pupil.output
    steps = each_unit(hidden * rate)
    blame_0 = blame_1 = blame_2 = blame_3 = filled(-0.0)
    for start in range(0, ROW, LANES):
        error, at = load(pupil.errors, start), group * GROUP * ROW + start
        blame_0 = blame_0 + _adjust(weights, at, error * steps[0], clip) * error
        blame_1 = blame_1 + _adjust(weights, at + ROW, error * steps[1], clip) * error
        blame_2 = blame_2 + _adjust(weights, at + 2 * ROW, error * steps[2], clip) * error
        blame_3 = blame_3 + _adjust(weights, at + 3 * ROW, error * steps[3], clip) * error
    change = _totals(blame_0, blame_1, blame_2, blame_3) * ((1 - hidden * hidden) * rate)
    while sources:
        _adjust(pupil.hidden, (group * SOURCES + lowest_bit(sources)) * LANES, change, clip)
        sources &= sources - 1


@inlined
def _adjust(weights: Array, start: int, change: Lanes, clip: bool) -> Lanes:
    """Change sixteen weights, and return them as they were."""
    before = load(weights, start)
    after = before + change
    store(weights, start, minimum(maximum(after, -1), 1) if clip else after)
    return before


@inlined
def _totals(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """The sum of each operand's lanes, four times over, as a group is held."""
    ab = _zip_low(a, b) + _zip_high(a, b)
    cd = _zip_low(c, d) + _zip_high(c, d)
    groups = _pairs_low(ab, cd) + _pairs_high(ab, cd)
    return (groups + _swap_4(groups, 0)) + (_swap_8(groups, 0) + _swap_12(groups, 0))
