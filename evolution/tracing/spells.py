"""A spell of a population's life, with the weights of everyone who lived in it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from evolution.kernels.state import LESSON, MUTATION, NOBODY, TRANSCRIPTION, BirthLog
from evolution.population import Population
from evolution.tracing.judging import NONE, WHOLE, Judge, Weights

Watcher = Callable[[np.void | None], None]
"""Hears of each stretch of tournaments, with the record at its end if one was due."""

_LOG_BYTES = 64 << 20
_LONGEST_GAP = 3
"""The most animats in a row without the behaviour that a line of descent can pass through."""


class Link(NamedTuple):
    """Who passed the behaviour on to an animat."""

    source: int
    taught: bool
    """Whether by a lesson. If not, by its genes."""
    gap: int = 0
    """The animats between the two, which lacked it."""


Forebears = dict[tuple[int, bool], Link]
"""For some animats, the nearest that has it among their teachers, or among their ancestors."""


class Passing(NamedTuple):
    """Who had the behaviour at one birth. For a child with no teacher, that one is None."""

    parent: bool
    teacher: bool | None
    before_lesson: bool
    after_lesson: bool


def new_log(population: Population, tournaments: int) -> BirthLog:
    """Room for the longest spell."""
    births = _LOG_BYTES // population.new_log(1).weights.nbytes
    return population.new_log(min(births, max(tournaments, 1)))


class Spell:
    """Holds up to `tournaments` tournaments, and is of use until `log` serves the next spell."""

    def __init__(
        self,
        population: Population,
        tournaments: int,
        log: BirthLog,
        judge: Judge,
        watch: Watcher = lambda _: None,
        forebears: Forebears | None = None,
    ) -> None:
        self._forebears = forebears or {}
        self._judge, self._config = judge, population.config
        self.state = population.state()
        """The population as it began."""
        self._rows = {animat: row for row, animat in enumerate(population.ids.tolist())}
        first, count = self._config.population_size + population.tournaments, 0
        while count < (wanted := min(tournaments, len(log.births))):
            room = BirthLog(log.births[count:], log.weights[count:])
            filled, record = next(population.stretches(wanted - count, room))
            count += len(filled.births)
            watch(record)
        self.children = range(first, first + count)
        self.births, self.weights = log.births[:count], log.weights[:count]

    def stages(self, child: int) -> Weights:
        stages: Weights = self.weights[child - self.children.start]
        return stages

    def kin(self, child: int) -> tuple[int, int, int]:
        """The winner, the mate, and the teacher or `NOBODY`."""
        _, winner, mate, teacher, *_ = self.births[child - self.children.start].item()
        # A sham's teacher only does the walking: what the child copies is random.
        return winner, mate, NOBODY if self._config.strategy == "sham" else teacher

    def phenotype(self, animat: int) -> Weights:
        return self._weights_of(animat, "phenotypes", LESSON)

    def genotype(self, animat: int) -> Weights:
        """The genes that it hands down."""
        if self._config.inheritance == "lamarckian" and animat in self.children:
            return self.phenotype(animat).clip(-1, 1)
        return self._weights_of(animat, "genotypes", MUTATION)

    def _weights_of(self, animat: int, kind: str, stage: int) -> Weights:
        row = self._rows.get(animat)
        weights: Weights = self.stages(animat)[stage] if row is None else self.state[kind][row]
        return weights

    def shown(self, animat: int) -> int:
        return self._judge.grade(self.phenotype(animat))

    def in_genes(self, animat: int) -> int:
        return self._judge.grade(self.genotype(animat))

    def link(self, child: int) -> Link | None:
        """Whoever passed on the most of the behaviour, if anyone passed on a part.

        A tie goes to one that shows it, then to the winner, the mate and the teacher in turn.
        """
        winner, mate, teacher = self.kin(child)
        best, link = (NONE, WHOLE), None
        if inborn := self._judge.grade(self.stages(child)[MUTATION]):
            for parent in winner, mate:
                if (claim := (min(inborn, self.in_genes(parent)), self.shown(parent))) > best:
                    best, link = claim, Link(parent, taught=False)
                if best == (WHOLE, WHOLE):
                    return link
        if teacher != NOBODY and (learned := self.shown(child)):
            shown = self.shown(teacher)
            if (min(learned, shown), shown) > best:
                link = Link(teacher, taught=True)
        return link or self._link_over_gap(child)

    def _link_over_gap(self, child: int) -> Link | None:
        """A broken copy can be mended in the next birth, and that is no new discovery."""
        if WHOLE not in (self.shown(child), self._judge.grade(self.stages(child)[MUTATION])):
            return None
        learned = self._judge.grade(self.stages(child)[TRANSCRIPTION]) != WHOLE
        return self._above(child, learned, _LONGEST_GAP) or self._above(
            child, not learned, _LONGEST_GAP
        )

    def _above(self, animat: int, taught: bool, gap: int) -> Link | None:
        """The nearest of its teachers, or else of its ancestors' genotypes, that has it."""
        if animat not in self.children:
            link = self._forebears.get((animat, taught))
            return link if link and link.gap <= gap else None
        winner, mate, teacher = self.kin(animat)
        givers = [teacher] * (teacher != NOBODY) if taught else [winner, mate]
        for giver in givers:
            if (self.shown if taught else self.in_genes)(giver) == WHOLE:
                return Link(giver, taught)
        links = [link for each in givers if gap and (link := self._above(each, taught, gap - 1))]
        nearest = min(links, key=lambda link: link.gap, default=None)
        return nearest and nearest._replace(gap=nearest.gap + 1)

    def forebears(self, living: Iterable[int]) -> Forebears:
        """What the next spell must know to follow a line through those that lack the behaviour."""
        return {
            (animat, taught): link
            for animat in living
            for taught, grade in ((True, self.shown), (False, self.in_genes))
            if grade(animat) != WHOLE and (link := self._above(animat, taught, _LONGEST_GAP - 1))
        }

    def passing(self, child: int) -> Passing:
        winner, _, teacher = self.kin(child)
        return Passing(
            self.shown(winner) == WHOLE,
            None if teacher == NOBODY else self.shown(teacher) == WHOLE,
            self._judge.grade(self.stages(child)[TRANSCRIPTION]) == WHOLE,
            self.shown(child) == WHOLE,
        )
