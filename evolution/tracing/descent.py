"""Following a behaviour through a run.

To grade every child would cost several times the run. So the run goes by in spells, and after each
the lines of the living are followed back to its start. They soon merge, so few children are on one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evolution.kernels.state import LESSON
from evolution.population import Population
from evolution.study.store.saved import State
from evolution.tracing.judging import HAS, WHOLE, Judge
from evolution.tracing.origins import Case, Origin
from evolution.tracing.spells import Forebears, Link, Passing, Spell, Watcher, new_log

_SAMPLED_BIRTHS = 2000
_FEWEST_SPELLS = 40
_SPELLS_TO_DOUBLE = 6
"""Early spells are short, since much happens in them."""


@dataclass(frozen=True, eq=False)
class Source:
    """The earliest animat on a line that has the behaviour."""

    case: Case
    earlier: State
    """The population some time before its birth."""


class Line(NamedTuple):
    """How the behaviour came down to an animat."""

    source: Source
    lessons: int = 0
    inheritances: int = 0


class Count(NamedTuple):
    """How many of the living have the behaviour, and how many of their bare genotypes."""

    tournament: int
    animats: int
    genotypes: int


class Descent:
    """Runs a new population for `tournaments`, and counts the living at each of `marks` too."""

    def __init__(
        self,
        population: Population,
        tournaments: int,
        judge: Judge,
        watch: Watcher,
        marks: Sequence[int],
    ) -> None:
        self.judge, self.tournaments = judge, tournaments
        self.first: Source | None = None
        self.counts: list[Count] = []
        self.passings: Counter[Passing] = Counter()
        """Over evenly spaced births since the first."""
        self.heirs: list[Line] = []
        """The line of each living animat that has the behaviour."""
        self.best_of_the_rest = 0.0
        """Until there is a first, the firm success of the best of each spell's glances."""
        self._lines: dict[int, Line | None] = {}
        self._forebears: Forebears = {}
        self._earlier = population.state()

        size, log = population.config.population_size, new_log(population, tournaments)
        longest = tournaments // _FEWEST_SPELLS
        self._follow(Spell(population, 0, log, judge), population)
        while (now := population.tournaments) < tournaments:
            goal = min(mark for mark in (*marks, tournaments) if mark > now)
            length = min(max(size, min(now // _SPELLS_TO_DOUBLE, longest)), goal - now)
            self._follow(Spell(population, length, log, judge, watch, self._forebears), population)

    def _follow(self, spell: Spell, population: Population) -> None:
        living = population.ids.tolist()
        if self.first is None:
            self._search(spell)
        self._forebears = spell.forebears(living) if self.first else {}
        needed = [*living, *(link.source for link in self._forebears.values())]
        self._lines = {animat: self._line(animat, spell) for animat in needed}
        shown = [animat for animat in living if spell.shown(animat) == WHOLE]
        self.heirs = [line for animat in shown if (line := self._lines[animat])]
        in_genes = sum(spell.in_genes(animat) == WHOLE for animat in living)
        self.counts.append(Count(population.tournaments, len(self.heirs), in_genes))
        if self.first:
            after = max(self.first.case.id + 1, len(living))
            step = max((self.tournaments + len(living) - after) // _SAMPLED_BIRTHS, 1)
            skipped = max(spell.children.start - after, 0)
            start = after + skipped + -skipped % step
            self.passings.update(map(spell.passing, range(start, spell.children.stop, step)))
        self._earlier = spell.state

    def _search(self, spell: Spell) -> None:
        """Glance at every animat, since the first may have left no heir."""
        founding = not spell.children
        rows = spell.state["phenotypes"] if founding else spell.weights[:, LESSON]
        first_id = 0 if founding else spell.children.start
        glances = self.judge.glance(rows, first_id)
        for nth in np.flatnonzero(glances >= HAS).tolist():
            if self._as_source(first_id + nth, spell):
                return
        if glances.any():
            best = self.judge.success(rows[glances.argmax()])
            self.best_of_the_rest = max(self.best_of_the_rest, best)

    def _line(self, animat: int, spell: Spell) -> Line | None:
        steps: list[tuple[int, Link | None]] = []
        while animat not in self._lines:
            link = spell.link(animat) if animat in spell.children else None
            steps.append((animat, link))
            if link is None:
                break
            animat = link.source
        line = self._lines.get(animat)
        for heir, link in reversed(steps):
            if line and link:
                source, lessons, inheritances = line
                taught, count = link.taught, link.gap + 1
                line = Line(source, lessons + count * taught, inheritances + count * (not taught))
            elif spell.shown(heir) == WHOLE and (found := self._as_source(heir, spell)):
                line = Line(found)
            self._lines[heir] = line
        return line

    def _as_source(self, animat: int, spell: Spell) -> Source | None:
        """Give an animat the firm test."""
        if self.first and self.first.case.id == animat:
            return self.first
        if self.judge.success(spell.phenotype(animat)) < HAS:
            return None
        source = Source(Case.of(animat, spell), self._earlier)
        if self.first is None or animat < self.first.case.id:
            self.first = source
        return source

    def before(self, origin: Origin | None) -> State:
        """The population a while before the first or a source was born, or else before the end."""
        sources = [self.first, *(line.source for line in self.heirs)]
        found = (each for each in sources if each and origin and each.case.id == origin.id)
        return next((source.earlier for source in found), self._earlier)
