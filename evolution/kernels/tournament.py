"""The steady-state tournament."""

from typing import NamedTuple

import numpy as np

from evolution.kernels.genetics import copy_weights, cross, mutate, same_weights, transcribe
from evolution.kernels.imitation import imitate
from evolution.kernels.network import BRAIN, WEIGHTS, load_weights, store_weights
from evolution.kernels.playing import Arena, play_course
from evolution.kernels.state import COPIED, CROSSED, NO_FITNESS, Animats
from evolution.kernels.teachers import choose_teacher
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, new_record, subroutine
from rc_gym.kernels.jit.streams import below, next_bits, uniform


class Child(NamedTuple):
    """Room for the animat being made."""

    genotype: Array
    phenotype: Array
    brain: Record
    lesson: Array
    """The weights of the last teacher, and of its pupil before the lessons."""


def new_child() -> Child:
    weights = np.zeros((4, WEIGHTS), np.float32)
    return Child(weights[0], weights[1], new_record(BRAIN), weights[2:])


@kernel
def hold_tournaments(
    animats: Animats, settings: Record, arena: Arena, child: Child, count: int
) -> tuple[bool, int]:
    """Returns whether all were held and, if not, the bad index that a custom rule gave."""
    stream, tally, size = animats.stream, animats.tally, len(animats.fitness)
    for _ in range(count):
        # 1. Two animats play the same course.
        winner, loser = _contest(animats, settings, arena)
        if settings.separate_replacement:
            loser = _contest(animats, settings, arena)[1]

        # 2 and 3. The winner mates, and the child's genes mutate.
        if _happens(settings.copy_rate, stream):
            origin, mate = COPIED, winner
            copy_weights(animats.genotypes[winner], child.genotype)
            tally.copy_clones += 1
        else:
            origin, mate = CROSSED, _other_than(winner, size, stream)
            one, other = animats.genotypes[winner], animats.genotypes[mate]
            cross(one, other, child.genotype, stream)
            mutate(child.genotype, settings, stream)
            if same_weights(child.genotype, one) or same_weights(child.genotype, other):
                tally.crossover_clones += 1

        # 4. Transcription, with errors.
        transcribe(child.genotype, child.phenotype, settings, stream)

        # 5. Imitation.
        if _happens(settings.imitation_probability, stream):
            teacher = choose_teacher(animats, winner, mate, settings)
            if not 0 <= teacher < size:
                return False, teacher
            tally.steps += _teach(animats.phenotypes[teacher], child, settings, arena, stream)
            tally.pupils += 1
            tally.squared_pupils += 2 * animats.pupils[teacher] + 1
            animats.pupils[teacher] += 1

        # 6. The child replaces the loser.
        tally.tournaments += 1
        _replace(animats, loser, child, origin)
    return True, 0


@subroutine
def _teach(teacher: Array, child: Child, settings: Record, arena: Arena, stream: Array) -> int:
    """The teacher plays a fresh course and the child's phenotype learns it. Returns the steps."""
    steps = play_course(arena, teacher, next_bits(stream), np.True_)[1]
    copy_weights(teacher, child.lesson[0])
    copy_weights(child.phenotype, child.lesson[1])
    load_weights(child.brain, child.phenotype)
    imitate(child.brain, arena.brain, arena.trace[0, :steps], settings)
    store_weights(child.brain, child.phenotype)
    return steps


@subroutine
def _contest(animats: Animats, settings: Record, arena: Arena) -> tuple[int, int]:
    """The winner and the loser. The two are drawn in random order, so a tie goes to the first."""
    stream, fitness = animats.stream, animats.fitness
    first = below(stream, len(fitness))
    second = _other_than(first, len(fitness), stream)
    course = next_bits(stream)
    for animat in (first, second):
        score, steps = play_course(arena, animats.phenotypes[animat], course, np.False_)
        fitness[animat] = score
        animats.tally.steps += steps
    if settings.selection and fitness[second] > fitness[first]:
        first, second = second, first
    animats.wins[first] += 1
    return first, second


@inlined
def _replace(animats: Animats, index: int, child: Child, origin: int) -> None:
    copy_weights(child.genotype, animats.genotypes[index])
    copy_weights(child.phenotype, animats.phenotypes[index])
    animats.fitness[index] = NO_FITNESS
    animats.wins[index] = animats.pupils[index] = 0
    animats.born[index] = animats.tally.tournaments
    animats.origin[index] = origin
    animats.tally.youngest = index


@inlined
def _other_than(animat: int, size: int, stream: Array) -> int:
    other = below(stream, size - 1)
    return other + (other >= animat)


@inlined
def _happens(probability: float, stream: Array) -> bool:
    """What is certain or impossible uses no random number."""
    return probability >= 1 or (probability > 0 and uniform(stream) < probability)
