"""Who teaches a child."""

from typing import NamedTuple

from evolution.kernels.state import Animats
from evolution.kernels.user_code import call
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.streams import below, uniform

BEST_PARENT, FITTEST, OLDEST, RANDOM, YOUNGEST, CUSTOM = range(6)  # as in `config.TEACHERS`
NO_TEACHER = -(2**31)
"""What a teacher rule returns to leave a child untaught. It is far from any slip of an index."""


class Birth(NamedTuple):
    """What a custom teacher rule is told. The population's arrays have a row for each animat."""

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
    child_genotype: Array
    child_phenotype: Array
    """The child's weights as transcribed, before any lesson."""


@kernel
def choose_teacher(
    animats: Animats, winner: int, mate: int, genotype: Array, phenotype: Array, settings: Record
) -> int:
    """The teacher's index. A custom rule may give `NO_TEACHER`, or any other number."""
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
        genotype,
        phenotype,
    )
    return int(call(settings.teacher_rule, birth))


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
