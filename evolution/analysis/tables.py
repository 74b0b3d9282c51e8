"""The report's tables, as data frames with a row for each case and a column for each number.

An estimate `x` has its 95% interval in `x_low` and `x_high`.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from evolution.analysis import statistics
from evolution.analysis.groups import Group
from evolution.analysis.statistics import Estimate, mean, rate, rate_difference
from evolution.config import PUBLISHED_STRATEGIES

HIGHEST = range(6)
"""The values of a population's highest map. 0 is none."""
PUBLISHED_TOURNAMENTS = 2_000_000
FITTED_MAPS = (2, 3, 4)
"""The misfit leaves out map 1, which nearly all achieve, and map 5, which is to be predicted."""


def published_counts() -> pd.DataFrame:
    """Of 100 populations per strategy (columns), how many had each map as their highest (rows).

    The numbers are those of Jolley, Borg and Channon (2016), in the lower half of Table 6.1.
    """
    with files(__package__).joinpath("published-table.csv").open() as file:
        return pd.read_csv(file, index_col="highest_map")


def highest_counts(groups: Sequence[Group]) -> pd.DataFrame:
    """The same table for a study's conditions. It is NaN after a condition's last map."""
    counts = {
        g.name: pd.Series(np.bincount(g.rows["highest_map"], minlength=g.last_map + 1))
        for g in groups
    }
    return pd.DataFrame(counts, index=HIGHEST)


def _up_to(counts: pd.DataFrame, last_map: int) -> pd.DataFrame:
    """The columns of a table of counts that go as far as a map, with later maps counted as it."""
    known = counts.loc[:, counts.iloc[last_map].notna()]
    return known.groupby(np.minimum(HIGHEST, last_map)).sum().astype(int)


def is_published(group: Group) -> bool:
    """Whether the published table has numbers for a condition's strategy and task."""
    return group.strategy in PUBLISHED_STRATEGIES and group.has_published_task


def achievement_table(groups: Sequence[Group], as_highest: bool = False) -> pd.DataFrame:
    """The share of populations that achieved each map, or that had it as their highest."""
    ours, published = highest_counts(groups), published_counts()

    def share(counts: pd.Series, number: int) -> tuple[int, int]:
        return int(counts[number] if as_highest else counts[number:].sum()), int(counts.sum())

    rows = []
    for group in groups:
        comparable = _up_to(published, group.last_map)
        for number in [0] * as_highest + list(group.maps):
            found = share(ours[group.name], number)
            theirs = difference = Estimate()
            if is_published(group):
                known = share(comparable[group.strategy], number)
                theirs, difference = rate(*known), rate_difference(found, known)
            rows.append(
                {"condition": group.name, "map": number, "count": found[0], "populations": found[1]}
                | rate(*found).columns("share")
                | theirs.columns("published")
                | difference.columns("difference")
            )
    return pd.DataFrame(rows)


def misfit(
    summaries: Mapping[str, pd.DataFrame], draws: int = statistics.FIT_DRAWS
) -> dict[str, float]:
    """How far some populations are from the published table, as cells of a table's row.

    The `misfit` is the mean absolute difference, in points, of the shares that achieve maps 2, 3
    and 4 within the published length. `by_chance` and `p` are those of `statistics.fit`.
    `cut_short` counts populations that ended early without map 4. They might have gone further,
    so with any there is no `p`.

    Args:
        summaries: For one or more published strategies, by name, their rows of a summary.
        draws: How many random tables the test and the interval take.
    """
    published, ours, theirs, cut_short = published_counts(), [], [], 0
    for strategy, rows in summaries.items():
        times = rows[[f"achieved_{number}" for number in FITTED_MAPS]]
        levels = (times <= PUBLISHED_TOURNAMENTS).sum(axis=1)
        ours.append(np.bincount(levels, minlength=len(FITTED_MAPS) + 1))
        theirs.append(np.add.reduceat(published[strategy].to_numpy(), [0, *FITTED_MAPS]))
        early = rows["tournaments"] < PUBLISHED_TOURNAMENTS
        cut_short += int((early & (levels < len(FITTED_MAPS))).sum())
    fit = statistics.fit(ours, theirs, draws)
    return (
        {"populations": int(np.sum(ours)), "cut_short": cut_short}
        | fit.misfit.columns("misfit")
        | {"by_chance": fit.by_chance, "p": math.nan if cut_short else fit.p}
    )


def misfit_table(groups: Sequence[Group], draws: int = statistics.FIT_DRAWS) -> pd.DataFrame:
    """The `misfit` of each condition with a published strategy, then of each set of all five.

    A set is five whose other settings and rules are the same. A condition is left out if its task
    is not the published one, or if it stops before map 4.
    """
    known = [g for g in groups if is_published(g) and g.last_map >= FITTED_MAPS[-1] and len(g.rows)]
    alike = defaultdict(list)
    for group in known:
        alike[repr(group.design() | {"strategy": None})].append(group)
    fives = [
        members
        for members in alike.values()
        if sorted(g.strategy for g in members) == sorted(PUBLISHED_STRATEGIES)
    ]
    return pd.DataFrame(
        {"condition": ", ".join(g.name for g in members)}
        | {"strategy": members[0].strategy if len(members) == 1 else "all five"}
        | misfit({g.strategy: g.rows for g in members}, draws)
        for members in [[group] for group in known] + fives
    )


def each_map(groups: Sequence[Group]) -> list[tuple[Group, int]]:
    """Each condition with each of its maps."""
    return [(group, number) for group in groups for number in group.maps]


def timing_table(groups: Sequence[Group]) -> pd.DataFrame:
    """When maps were achieved: the earliest and mean time of those that did, and the median."""
    rows = []
    for group, number in each_map(groups):
        times, ends = group.arrivals(number)
        curve = statistics.kaplan_meier(times, ends)
        rows.append(
            {"condition": group.name, "map": number}
            | {"count": times.count(), "populations": len(times), "earliest": times.min()}
            | mean(times).within(0, ends.max()).columns("mean")
            | {"median": curve["tournament"][curve["share"].round(9) >= 0.5].min()}
        )
    return pd.DataFrame(rows)


def kaplan_meier_table(groups: Sequence[Group]) -> pd.DataFrame:
    """The points of each condition's Kaplan-Meier curve for each map."""
    curves = {
        (group.name, number): statistics.kaplan_meier(*group.arrivals(number))
        for group, number in each_map(groups)
    }
    return pd.concat(curves, names=["condition", "map"]).reset_index(level=[0, 1])


def independence_table(counts: Mapping[str, pd.DataFrame], map_number: int = 5) -> pd.DataFrame:
    """The source's tests across conditions, for each of several tables of highest maps."""
    rows = []
    for among, whole in counts.items():
        table = _up_to(whole, map_number)
        questions = {
            f"map {map_number} or not": [table.iloc[-1], table.iloc[:-1].sum()],
            f"highest map, 1 to {map_number}": table.iloc[1:],
            f"highest map, 0 to {map_number}": table,
        }
        for question, cells in questions.items():
            test = statistics.independence(np.array(cells))
            rows.append({"among": among, "outcome": question} | test._asdict())
    return pd.DataFrame(rows)


def rate_pairs(counts: pd.DataFrame, map_number: int = 5) -> pd.DataFrame:
    """Whether two conditions achieve a map equally often, for each pair in a table of counts."""
    rates = {name: (it.iloc[-1], it.sum()) for name, it in _up_to(counts, map_number).items()}
    return _corrected(
        (
            {"first": first, "second": second}
            | rate_difference(a, b).columns("difference")
            | statistics.rate_tests(a, b)
            for (first, a), (second, b) in itertools.combinations(rates.items(), 2)
        ),
        "p_fisher",
    )


def timing_pairs(groups: Sequence[Group], map_number: int = 5) -> pd.DataFrame:
    """Whether two conditions have the same Kaplan-Meier curve for a map, for each pair."""
    return _corrected(
        (
            {"first": a.name, "second": b.name}
            | {"arrivals": a.achieving(map_number)[0] + b.achieving(map_number)[0]}
            | {"p_log_rank": statistics.log_rank(a.arrivals(map_number), b.arrivals(map_number))}
            for a, b in itertools.combinations(groups, 2)
            if map_number <= min(a.last_map, b.last_map)
        ),
        "p_log_rank",
    )


def mean_pairs(samples: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Whether two conditions have the same mean, for each pair."""
    tests = (
        (first, second, *statistics.mean_difference(a, b))
        for (first, a), (second, b) in itertools.combinations(samples.items(), 2)
    )
    return _corrected(
        (
            {"first": first, "second": second} | difference.columns("difference") | {"p_welch": p}
            for first, second, difference, p in tests
        ),
        "p_welch",
    )


def _corrected(rows: Iterator[dict[str, Any]], p_column: str) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.assign(p_holm=statistics.holm(table[p_column])) if len(table) else table
