"""The report on a study: which figures and tables it has. Its words are in `templates/`."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from evolution.analysis import tables
from evolution.analysis.champions import best_champion
from evolution.analysis.figures import culture, outcomes, sweeps, variety
from evolution.analysis.groups import Group, furthest_map, gather
from evolution.analysis.history import COLLAPSED_RATIO
from evolution.analysis.origins import gather_origins, origins_table
from evolution.analysis.page import Page, embed
from evolution.analysis.result import in_sentences
from evolution.analysis.statistics import PERMUTATIONS, mean
from evolution.analysis.style import styled
from evolution.config import PUBLISHED_STRATEGIES
from evolution.milestones import RECORDS_TO_ACHIEVE
from evolution.study.reading import Study, read_study
from evolution.study.store.run_settings import strategy_name
from rc_gym.errors import InputError

MAX_CONDITIONS = 60


@dataclass(frozen=True, repr=False)
class Report:
    """A report that has been written. It prints its result, and in a notebook its first figure."""

    page: Path
    finished: int
    planned: int
    problems: list[str]
    """A line for each file that was left out because it could not be read."""
    result: str = ""
    """The sentences that the page opens with."""
    figure: Path | None = None
    """The SVG that follows them."""

    def __repr__(self) -> str:
        return "\n".join(
            textwrap.fill(line, 100, break_long_words=False, break_on_hyphens=False)
            for line in self._lines()
        )

    def _repr_html_(self) -> str:
        *lines, page = (f"<p>{html.escape(line)}</p>" for line in self._lines())
        if self.figure and self.figure.is_file():
            source = embed(self.figure.read_bytes(), "svg")
            lines.append(f'<img alt="The result as a figure" width="800" src="{source}">')
        return "".join([*lines, page])

    def _lines(self) -> list[str]:
        lines = [self.result]
        if self.finished < self.planned:
            lines.append(f"Unfinished: {self.finished} of {self.planned} populations are done.")
        if self.problems:
            lines.append(f"Files left out, as `problems` lists: {len(self.problems)}.")
        return [*lines, f"The whole report: {self.page}"]


def write_report(source: str | Path, *more: str | Path, out: str | Path | None = None) -> Report:
    """Report on study folders, run folders and summary files as one study.

    Args:
        source: A study's folder, a run's folder or a `summary.csv`.
        *more: Further ones, such as the other parts of a study.
        out: The report's folder. By default, `report` in `source`, or beside it if it is a file.
    """
    study = read_study(source, *more)
    if len(study.conditions) > MAX_CONDITIONS:
        raise InputError(
            f"{len(study.conditions)} conditions, but a report holds at most {MAX_CONDITIONS}; "
            "report on some of the rows of summary.csv"
        )
    home = Path(source) if Path(source).is_dir() else Path(source).parent
    page = Page(Path(out or home / "report"))
    groups, problems = gather(study)
    groups = sweeps.coloured_by_series(groups)
    finished = [group for group in groups if len(group.rows)]
    recorded = [group for group in groups if group.histories]
    varied = [group for group in groups if group.curves("genotype_variety")]
    swept = sweeps.find_sweeps(finished)
    tested = _comparable(finished)

    page.add_table("conditions", _conditions_table(study, groups))
    with styled():
        if finished:
            _add_outcomes(page, finished)
            _add_culture(page, finished)
        if tested:
            _add_tests(page, tested)
        for option, series in swept.items():
            page.add_table(f"sweep-{option}", sweeps.sweep_table(option, series))
            page.add_figure(f"sweep-{option}", sweeps.sweep_figure(option, series))
        if recorded:
            page.add_figure("fitness", outcomes.fitness_figure(recorded))
        if varied:
            _add_variety(page, varied)
    traced = gather_origins(map(Path, (source, *more)), study.summary, problems)
    page.add_table("origins", origins_table(traced))
    champions = [best for g in finished if (best := best_champion(g, study.runs, problems))]
    for champion in champions:
        page.add_file(f"champion-{champion.condition}.gif", champion.gif)

    counts = {"finished": len(study.summary), "planned": sum(study.planned.values())}
    result, lead = " ".join(in_sentences(finished, page.tables)), _lead(page, swept, finished)
    path = page.write(
        **counts,
        result=result,
        lead=lead,
        problems=problems,
        champions=champions,
        groups=groups,
        last_map=furthest_map(finished or groups),
        tested=tested,
        swept={option: series[0][0].last_map for option, series in swept.items()},
        varied=[group.name for group in varied],
        variety_histories=sum(len(group.curves("genotype_variety")) for group in varied),
        bare=[group.name for group in groups if not group.settings],
        lengths=sorted({length for group in finished for length in group.lengths}),
        published_length=tables.PUBLISHED_TOURNAMENTS,
        records_to_achieve=RECORDS_TO_ACHIEVE,
        permutations=PERMUTATIONS,
        collapsed_ratio=COLLAPSED_RATIO,
        single_runs=variety.SINGLE_RUNS,
        most_bands=outcomes.MOST_BANDS,
    )
    figure = path.with_name(f"{lead}.svg") if lead else None
    return Report(path, problems=problems, result=result, figure=figure, **counts)


def _lead(page: Page, swept: dict[str, list[list[Group]]], groups: Sequence[Group]) -> str | None:
    """The figure that opens the page: a sweep that holds all but the controls, if there is one."""
    wanted = {group.name for group in groups if not group.is_control}
    names = [
        f"sweep-{option}"
        for option, series in swept.items()
        if wanted <= {group.name for members in series for group in members}
    ]
    return next(filter(page.has_figure, [*names, "achieved", "fitness"]), None)


def _comparable(groups: Sequence[Group]) -> list[Group]:
    """The conditions to test against each other, up to the last map that two of them have."""
    if len(groups) < 2:
        return []
    last = sorted(group.last_map for group in groups)[-2]
    return [group.up_to(last) for group in groups if last in group.maps]


def _conditions_table(study: Study, groups: Sequence[Group]) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": group.name, "finished": len(group.rows), "planned": study.planned[group.name]}
        | {"histories": len(group.histories)}
        | _described(group)
        | mean(group.rows["highest_map"]).within(0, group.last_map).columns("highest_map")
        | {"achieved_map_5": group.achieving(5)[0] if 5 in group.maps else None}
        | {"last_map": group.last_map, "achieved_last_map": group.achieving(group.last_map)[0]}
        | {"stopped": group.stopped.sum(), "control": group.strategy if group.is_control else ""}
        for group in groups
    )


def _described(group: Group) -> dict[str, Any]:
    """How long a condition runs, and its settings that are not the defaults."""
    settings = group.settings
    if not settings:
        return {"tournaments": group.rows["tournaments"].max(), "settings": "not known"}
    parts = [settings.strategy] * (strategy_name(settings.strategy) != group.name)
    parts += [f"{name}={value}" for name, value in settings.changes().items()]
    parts += ["from a saved population"] * bool(settings.starts)
    return {"tournaments": settings.tournaments, "settings": ", ".join(parts)}


def _add_outcomes(page: Page, groups: Sequence[Group]) -> None:
    timing = tables.timing_table(groups)
    page.add_table("timing", timing)
    if sum(len(group.rows) for group in groups) == 1:
        return  # Shares of one population say nothing more.
    page.add_figure("timing", outcomes.timing_figure(groups, timing))
    achieved, curves = tables.achievement_table(groups), tables.kaplan_meier_table(groups)
    page.add_table("achieved", achieved)
    page.add_figure("achieved", outcomes.achievement_figure(groups, achieved))
    page.add_table("kaplan-meier", curves)
    page.add_figure("kaplan-meier", outcomes.kaplan_meier_figure(groups, curves))
    page.add_table("highest", tables.achievement_table(groups, as_highest=True))
    page.add_table("misfit", tables.misfit_table(groups))


def _add_tests(page: Page, groups: Sequence[Group]) -> None:
    last = furthest_map(groups)
    ours, published = tables.highest_counts(groups), tables.published_counts()
    families = {f"all {len(groups)} conditions": ours}
    strategies = [
        g.name for g in groups if g.name in PUBLISHED_STRATEGIES and tables.is_published(g)
    ]
    if 1 < len(strategies) < len(groups):
        families[f"the {len(strategies)} published strategies, as run here"] = ours[strategies]
    families["published table"] = published
    page.add_table("tests", tables.independence_table(families, last))
    page.add_table("pairs", tables.rate_pairs(ours, last))
    page.add_table("pairs-published", tables.rate_pairs(published, last))
    page.add_table("pairs-timing", tables.timing_pairs(groups, last))


def _add_culture(page: Page, groups: Sequence[Group]) -> None:
    for name, members in ("success", groups), ("success-map-5", culture.achievers(groups)):
        if members:
            table = culture.success_table(members)
            page.add_table(name, table)
            page.add_figure(name, culture.success_figure(members, table))
    if furthest_map(groups) > 1:
        page.add_figure("bridge-and-raft", culture.skill_figure(groups))
    agreement = culture.agreement_table(groups)
    if len(agreement):
        page.add_table("agreement", agreement)
        page.add_figure("agreement", culture.agreement_figure(groups, agreement))


def _add_variety(page: Page, groups: Sequence[Group]) -> None:
    for name, measures in variety.FIGURES.items():
        page.add_figure(f"variety-{name}", variety.variety_figure(groups, measures))
    if len(groups) > 1:
        for name, measure in variety.SINGLES.items():
            page.add_figure(f"variety-single-{name}", variety.singles_figure(groups, measure))
    page.add_table("variety", variety.variety_table(groups))
    distances = {g.name: variety.late_means(g, "behaviour_distance") for g in groups}
    measured = {name: sample for name, sample in distances.items() if len(sample)}
    page.add_table("pairs-variety", tables.mean_pairs(measured))
    page.add_table("collapses", variety.collapse_table(groups))
