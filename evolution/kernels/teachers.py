"""Who teaches a child."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evolution.kernels.state import Animats
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.streams import below, uniform

BEST_PARENT, FITTEST, OLDEST, RANDOM, YOUNGEST, CUSTOM = range(6)  # as in `config.TEACHERS`


class Birth(NamedTuple):
    """What a custom teacher rule is told. The arrays have a row for each animat."""

    fitness: Array
    """The latest score, or -1 before an animat's first tournament."""
    wins: Array
    ages: Array
    """Tournaments finished since it was born."""
    winner: int
    """The parent that won the tournament."""
    mate: int
    """The other parent. For a child made by copying, it is the winner too."""
    genotypes: Array
    phenotypes: Array
    stream: Array
    """The run's random stream."""


@kernel
def choose_teacher(animats: Animats, winner: int, mate: int, settings: Record) -> int:
    """The teacher's index. One from a custom rule may be out of range."""
    tally, stream = animats.tally, animats.stream
    rule = settings.only_rule
    if rule < 0:
        rule, draw = 0, uniform(stream)
        while draw >= settings.rule_bounds[rule]:
            rule += 1

    if rule == BEST_PARENT:
        return winner
    if rule == FITTEST:
        return _highest(animats.fitness, stream)
    if rule == OLDEST:
        return _highest(animats.wins, stream)
    if rule == RANDOM:
        return below(stream, len(animats.wins))
    if rule == YOUNGEST:
        return int(tally.youngest)
    for index in range(len(animats.born)):
        animats.ages[index] = tally.tournaments - animats.born[index]
    birth = Birth(
        animats.fitness,
        animats.wins,
        animats.ages,
        winner,
        mate,
        animats.genotypes,
        animats.phenotypes,
        stream,
    )
    return int(_call(settings.custom_rule, birth))


@inlined
def _highest(values: Array, stream: Array) -> int:
    """The index of the highest value, with ties at random."""
    top, ties = values[0], 0
    for index in range(len(values)):
        top = max(top, values[index])
    for index in range(len(values)):
        ties += values[index] == top
    index, left = -1, below(stream, ties) + 1
    while left:
        index += 1
        left -= values[index] == top
    return index


@intrinsic  # type: ignore[untyped-decorator]
def _call(_typing: Any, _address: Any, birth: Any) -> Any:
    """Call a `cfunc` by its address, so that a new rule recompiles no kernel."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        function_type = ir.FunctionType(ir.IntType(64), [values[1].type])
        return builder.call(builder.inttoptr(values[0], function_type.as_pointer()), [values[1]])

    return types.int64(types.int64, birth), generate
