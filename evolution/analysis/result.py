"""The few sentences that a report opens with."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from evolution.analysis.groups import Group
from evolution.analysis.tables import PUBLISHED_TOURNAMENTS
from evolution.study.store.summary import per_map

_MOST_NAMED = 3
_FEATS = {1: "which has no river", 5: "which takes a raft"}
_BRIDGE = "which takes a bridge or a raft"


def in_sentences(groups: Sequence[Group], tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """What the finished conditions achieved, and what the report's tables, by name, make of it."""
    if not groups:
        return ["No population has finished yet."]
    rows = pd.concat(group.rows for group in groups)
    top = int(rows["highest_map"].max())
    if not top:
        sentences = ["No map was achieved."]
    elif len(rows) == 1:
        time = rows[f"achieved_{top}"].item()
        sentences = [
            f"By tournament {time:,.0f}, the population got as far as {_map(groups, top)}."
        ]
    else:
        sentences = _achievements([group for group in groups if top in group.maps], top)
    if len(rows) == 1:
        wins = rows[per_map("champion")].iloc[0].dropna()
        maps = f"maps 1 to {len(wins)}" if len(wins) > 1 else "map 1"
        shares = _listed([f"{won:.0%}" for won in wins])
        sentences.append(f"On {maps}, its best animat wins {shares} of its plays.")
    elif "tests" in tables:
        sentences.append(_dependence(tables["tests"]))
    longest = max((length for group in groups for length in group.lengths), default=math.inf)
    if longest < PUBLISHED_TOURNAMENTS and any(top < group.last_map for group in groups):
        sentences.append(
            f"A longer run may go further: the longest here had {longest:,} tournaments, "
            f"and the published ones {PUBLISHED_TOURNAMENTS:,}."
        )
    if "misfit" in tables:
        fives = tables["misfit"].query("strategy == 'all five' and cut_short == 0")
        if len(fives) == 1:
            sentences.append(
                "On maps 2 to 4 the five published strategies miss the published table by "
                f"{fives['misfit'].item():.0f} points, where chance alone would give about "
                f"{fives['by_chance'].item():.0f}."
            )
    return sentences


def _achievements(groups: Sequence[Group], top: int) -> list[str]:
    sentences = [f"{_count(groups, top)} populations got as far as {_map(groups, top)}."]
    shares = [count / total for count, total in (group.achieving(top) for group in groups)]
    if min(shares) < max(shares):
        ends = []
        for share in max(shares), min(shares):
            tied = [group for group, it in zip(groups, shares, strict=True) if it == share]
            names = [group.name for group in tied]
            named = _listed(names) if len(tied) <= _MOST_NAMED else f"{len(tied)} conditions"
            ends.append(f"{named} ({_count(tied, top)})")
        sentences.append("The share is highest under {}, and lowest under {}.".format(*ends))
    controls = [group for group in groups if group.is_control]
    if 0 < len(controls) < len(groups):
        sentences.append(f"Among the controls it is {_count(controls, top)}.")
    return sentences


def _dependence(tests: pd.DataFrame) -> str:
    """The test of the highest map, from 0 on, across all the conditions that can be compared."""
    p = tests["p_permutation"][tests["outcome"].str.startswith("highest map, 0")].iloc[0]
    if pd.isna(p):
        return "No test can tell the conditions apart, since those compared all end alike."
    test = "permutation test, " + ("p < 0.0001" if p < 0.0001 else f"p = {p:.2g}")
    if p < 0.05:
        return f"How far a population gets depends on its condition ({test})."
    return (
        f"These data do not show that how far a population gets depends on its condition ({test})."
    )


def _map(groups: Sequence[Group], number: int) -> str:
    if all(group.has_published_task for group in groups):
        return f"map {number}, {_FEATS.get(number, _BRIDGE)}"
    return f"map {number}"


def _count(groups: Sequence[Group], map_number: int) -> str:
    counts, totals = zip(*(group.achieving(map_number) for group in groups), strict=True)
    return f"{sum(counts):,} of {sum(totals):,}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
