"""The steady-state tournament."""

from typing import NamedTuple

import numpy as np

from evolution.kernels.genetics import (
    clip_weights,
    copy_weights,
    cross,
    found,
    mutate,
    same_weights,
    transcribe,
)
from evolution.kernels.imitation import imitate
from evolution.kernels.network import load_weights, store_weights
from evolution.kernels.own_lessons import give_own_lessons
from evolution.kernels.playing import Arena, play_course
from evolution.kernels.state import (
    COPIED,
    CROSSED,
    CROSSOVER,
    LESSON,
    MUTATION,
    NO_FITNESS,
    NOBODY,
    TRANSCRIPTION,
    Animats,
    BirthLog,
)
from evolution.kernels.teachers import NO_TEACHER, choose_teacher
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel, subroutine
from rc_gym.kernels.jit.streams import below, next_bits, uniform

NO_FAULT, TEACHER_FAULT, LESSON_FAULT = range(3)


class Child(NamedTuple):
    """Room for the animat being made."""

    genotype: Array
    phenotype: Array
    brain: Record
    sham_teacher: Array
    desk: Record
    """What a user's lesson rule works on."""


@kernel
def hold_tournaments(
    animats: Animats, settings: Record, arena: Arena, child: Child, log: BirthLog, count: int
) -> tuple[int, int]:
    """Stops mid-tournament if a user's rule fails, and returns which did and what it gave."""
    stream, tally, size = animats.stream, animats.tally, len(animats.fitness)
    genotype, phenotype = child.genotype, child.phenotype
    for nth in range(count):
        # 1. Two animats play the same course.
        winner, loser = _contest(animats, settings, arena)
        if settings.replacement_is_tournament:
            loser = _contest(animats, settings, arena)[1]

        # 2 and 3. The winner mates, and the child's genes mutate.
        if _happens(settings.copy_rate, stream):
            origin, mate = COPIED, winner
            copy_weights(animats.genotypes[winner], genotype)
            _log_stage(log, nth, CROSSOVER, genotype)
            tally.copy_clones += 1
        else:
            origin, mate = CROSSED, _other_than(winner, size, stream)
            one, other = animats.genotypes[winner], animats.genotypes[mate]
            cross(one, other, genotype, stream)
            _log_stage(log, nth, CROSSOVER, genotype)
            mutate(genotype, settings, stream)
            if same_weights(genotype, one) or same_weights(genotype, other):
                tally.crossover_clones += 1
        _log_stage(log, nth, MUTATION, genotype)

        # 4. Transcription, with errors.
        transcribe(genotype, phenotype, settings, stream)
        _log_stage(log, nth, TRANSCRIPTION, phenotype)

        # 5. Imitation.
        teacher = NO_TEACHER
        if _happens(settings.teaching_chance, stream):
            teacher = choose_teacher(animats, winner, mate, genotype, phenotype, settings)
        if teacher != NO_TEACHER:
            if not 0 <= teacher < size:
                return TEACHER_FAULT, teacher
            fault = _teach(animats, teacher, child, settings, arena)
            if fault != 0:
                return LESSON_FAULT, fault
        _log_stage(log, nth, LESSON, phenotype)
        if settings.inheritance_is_lamarckian:
            clip_weights(phenotype, genotype)

        # 6. The child replaces the loser.
        if len(log.births):
            _log_birth(log.births[nth], animats, winner, mate, teacher, loser)
        tally.tournaments += 1
        _replace(animats, loser, child, origin)
    return NO_FAULT, 0


@subroutine
def _teach(animats: Animats, teacher: int, child: Child, settings: Record, arena: Arena) -> int:
    """The teacher plays a fresh course, and the child learns it. Returns 0, or a rule's fault."""
    stream, tally = animats.stream, animats.tally
    steps = play_course(arena, animats.phenotypes[teacher], next_bits(stream), np.True_)[1]
    situations = arena.trace[0, :steps]
    tally.steps += steps
    tally.pupils += 1
    tally.squared_pupils += 2 * animats.pupils[teacher] + 1
    animats.pupils[teacher] += 1
    if settings.sham:
        found(child.sham_teacher, stream)
        load_weights(arena.brain, child.sham_teacher[0])

    genotype, phenotype, brain, _, desk = child
    if settings.lesson_rule:
        return give_own_lessons(
            desk, genotype, phenotype, brain, arena.brain, situations, settings, stream
        )
    load_weights(brain, phenotype)
    imitate(brain, arena.brain, situations, settings)
    store_weights(brain, phenotype)
    return 0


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
def _log_stage(log: BirthLog, nth: int, stage: int, weights: Array) -> None:
    if len(log.births):
        copy_weights(weights, log.weights[nth, stage])


@inlined
def _log_birth(
    birth: Record, animats: Animats, winner: int, mate: int, teacher: int, loser: int
) -> None:
    birth.id = len(animats.born) + animats.tally.tournaments
    birth.winner, birth.mate = _id_of(animats, winner), _id_of(animats, mate)
    birth.teacher = NOBODY if teacher == NO_TEACHER else _id_of(animats, teacher)
    birth.replaced, birth.row = _id_of(animats, loser), loser


@inlined
def _id_of(animats: Animats, row: int) -> int:
    return int(len(animats.born) - 1 + animats.born[row] if animats.born[row] else row)


@inlined
def _other_than(animat: int, size: int, stream: Array) -> int:
    other = below(stream, size - 1)
    return other + (other >= animat)


@inlined
def _happens(probability: float, stream: Array) -> bool:
    """What is certain or impossible uses no random number."""
    return probability >= 1 or (probability > 0 and uniform(stream) < probability)
