"""What a trace finds."""

import html
import io
import textwrap
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd
from matplotlib.figure import Figure

from evolution.analysis.style import styled
from evolution.config import Config
from evolution.tracing.descent import Descent
from evolution.tracing.figure import draw
from evolution.tracing.judging import FIRM_LAYOUTS
from evolution.tracing.origins import Origin
from evolution.tracing.spells import Passing

MOST_SOURCES = 5
_MOST_CHANGES = 6
_CASES = ["parent has it", "teacher has it", "teacher lacks it"]


class Legacy(NamedTuple):
    """A source of the behaviour, and those that have it from there in the end."""

    origin: Origin
    heirs: int
    lessons: int
    inheritances: int
    """With `lessons`, the steps by which it came down to one of them."""


@dataclass(frozen=True, repr=False)
class Findings:
    """All that one replay finds."""

    config: Config
    map: int
    tournaments: int
    achieved: int | None
    """When the population achieved the map."""
    first: Origin | None
    """The first animat that has the behaviour."""
    sources: list[Legacy]
    """Where those that have it in the end got it: the five with the most heirs."""
    source_count: int
    counts: pd.DataFrame
    """By tournament, the `animats` and the bare `genotypes` that have the behaviour."""
    passings: Counter[Passing]
    best_of_the_rest: float

    @classmethod
    def of(cls, descent: Descent, achieved: int | None) -> Self:
        judge, lines = descent.judge, {line.source: line for line in descent.heirs}
        heirs = Counter(line.source for line in descent.heirs).most_common(MOST_SOURCES)
        wanted = {descent.first, *(source for source, _ in heirs)}
        origins = {source: Origin.of(source.case, judge) for source in wanted if source}
        return cls(
            judge.config,
            judge.map_number,
            descent.tournaments,
            achieved,
            origins[descent.first] if descent.first else None,
            [Legacy(origins[source], count, *lines[source][1:]) for source, count in heirs],
            len(lines),
            pd.DataFrame(descent.counts).set_index("tournament"),
            descent.passings,
            descent.best_of_the_rest,
        )

    @property
    def heirs(self) -> int:
        """How many have the behaviour in the end."""
        return int(self.counts["animats"].iloc[-1])

    @property
    def main(self) -> Origin | None:
        """The source with the most heirs or, if the behaviour was lost, the first."""
        return self.sources[0].origin if self.sources else self.first

    @property
    def passing(self) -> pd.DataFrame:
        """How often a child gets the behaviour, in a sample of the births since the first."""
        cases: Counter[tuple[str, bool]] = Counter()
        for (parent, teacher, before, after), count in self.passings.items():
            cases[_CASES[0], before] += count * parent
            if teacher is not None and not before:
                cases[_CASES[1 if teacher else 2], after] += count
        rows = [(cases[case, True] + cases[case, False], cases[case, True]) for case in _CASES]
        table = pd.DataFrame(rows, _CASES, ["children", "get_it"])
        return table.assign(share=table["get_it"] / table["children"])


@dataclass(frozen=True, repr=False)
class Trace(Findings):
    """Where a population's behaviour came from. It shows itself in a terminal and in a notebook.

    Args:
        config: The population's settings.
        map: The map that the behaviour is to win.
        tournaments: The length of the replay.
        achieved: When the population achieved the map, or None.
        first: The first animat that has the behaviour, or None.
        sources: Where those that have it in the end got it: the five with the most heirs.
        source_count: How many such sources there are.
        counts: By tournament, the `animats` and the bare `genotypes` that have the behaviour.
        passings: The sample of births behind `passing`.
        best_of_the_rest: If nobody has it, the highest success that was found.
        births: A row for each animat in a window around the birth of `main`.
        checked: What the replay was found to agree with.
    """

    births: pd.DataFrame
    checked: str

    def figure(self) -> Figure | None:
        """How the behaviour arose and spread. There is no figure if nobody ever has it."""
        if self.main is None:
            return None
        with styled():
            return draw(self.config, self.map, self.main, self.births, self.counts, self.passing)

    def picture(self, kind: str) -> bytes:
        """The figure as a `png`, `pdf` or `svg`, or no bytes if there is none."""
        file = io.BytesIO()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
        if figure := self.figure():
            with styled():
                figure.savefig(file, format=kind, dpi=200, metadata=undated)
        return file.getvalue()

    def stages(self) -> pd.DataFrame:
        """The success of all that went into the first animat and each source, a row for each."""
        origins = [each for each in (self.first, *(s.origin for s in self.sources)) if each]
        table = pd.DataFrame.from_dict({each.id: each.stages() for each in origins}, "index")
        return table.rename_axis("animat")

    def __repr__(self) -> str:
        paragraphs = [
            "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)
            for lines in self._paragraphs()
        ]
        if self.first:
            paragraphs.insert(-1, self._stages_shown().to_string())
        return "\n\n".join(paragraphs)

    def _repr_html_(self) -> str:
        parts = [f"<p>{'<br>'.join(map(html.escape, lines))}</p>" for lines in self._paragraphs()]
        if self.first:
            parts.insert(-1, self._stages_shown().to_html())
            source = "data:image/png;base64," + b64encode(self.picture("png")).decode()
            parts.append(f'<img alt="How the behaviour spread" width="800" src="{source}">')
        return "".join(parts)

    def _stages_shown(self) -> pd.DataFrame:
        table = self.stages().map("{:.1%}".format, na_action="ignore").fillna("-").T
        table = table.rename(index=lambda name: name if name in _WHO else f"after {name}")
        return table.rename(columns="animat {}".format).rename_axis(columns="success")

    def _paragraphs(self) -> list[list[str]]:
        layouts = "it" if self.config.layouts else f"half of {FIRM_LAYOUTS} unseen layouts"
        heading = f"Map {self.map}: an animat has the behaviour if it wins {layouts}."
        checked = f"The replay of {self.tournaments:,} tournaments matches {self.checked}."
        if self.first is None:
            nobody = (
                f"Nobody ever had it. The best that was found wins {self.best_of_the_rest:.1%}."
            )
            if self.achieved:
                nobody += f" So the map was achieved by luck, at tournament {self.achieved:,}."
            return [[heading, nobody], [checked]]
        paragraphs = [[heading], _told(self.first, "The first to have it was")]
        if self.achieved:
            alive = int(self.counts["animats"].loc[: self.achieved].iloc[-1])
            paragraphs[-1].append(
                f"When the map was achieved, at tournament {self.achieved:,}, "
                f"{alive} of {self.config.population_size} had it."
            )
        paragraphs.append([self._in_the_end()])
        for origin, heirs, lessons, inheritances in self.sources:
            way = f"Steps down to one of them: {lessons:,} by a lesson, {inheritances:,} by genes."
            opening = f"{heirs} of them got it from"
            told = [f"{opening} the first."] if origin is self.first else _told(origin, opening)
            if origin is self.main is not self.first and origin.tournament:
                others = int(self.counts["animats"].loc[: origin.tournament - 1].iloc[-1])
                told.append(
                    f"Just before its birth, {others or 'no'} other{'s' * (others != 1)} had it."
                )
            paragraphs[-1] += [*told, *[way] * bool(lessons + inheritances)]
        shares = [
            words.format(share, int(children))
            for words, (children, _, share) in zip(_PASSING, self.passing.to_numpy(), strict=False)
            if children
        ]
        return [*paragraphs, [*shares, checked]]

    def _in_the_end(self) -> str:
        genes = self.counts["genotypes"].iloc[-1]
        sources = f", from {self.source_count} separate sources" * (self.source_count > 1)
        return (
            f"In the end {self.heirs or 'none'} of {self.config.population_size} have it{sources}, "
            f"and {genes or 'none'} of their bare genotypes."
        )


_WHO = ("winner", "winner's genes", "mate", "mate's genes", "teacher", "genes", "phenotype")
_PASSING = (
    "If the winning parent has it, {:.0%} of {:,} children have it before any lesson.",
    "If the teacher has it, a lesson gives it to {:.0%} of {:,} pupils that lacked it.",
)


def _told(origin: Origin, opening: str) -> list[str]:
    born = f"born in tournament {origin.tournament:,}" if origin.tournament else "a founder"
    lines = [f"{opening} animat {origin.id}, {born}. {origin.cause}"]
    if changes := origin.changes:
        enough = f", of which {len(changes)} will do" * (len(changes) < origin.changed)
        lines.append(f"That changed {origin.changed} weight{'s' * (origin.changed > 1)}{enough}:")
        lines += [
            f"  {change.name}: {change.before:+.2f} to {change.after:+.2f}"
            for change in changes[:_MOST_CHANGES]
        ]
        lines += [f"  and {len(changes) - _MOST_CHANGES} more"] * (len(changes) > _MOST_CHANGES)
    return lines
