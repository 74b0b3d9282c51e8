"""Every birth in a window of a run, as a table in the ALife data standard and as Newick trees."""

from collections import defaultdict
from typing import Any

import pandas as pd

from evolution.kernels.state import NOBODY
from evolution.population import Population
from evolution.tracing.judging import WHOLE, Judge
from evolution.tracing.spells import Spell, new_log

_IDS = ("destruction_time", "winner", "mate", "teacher", "got_it_from")
_SWITCHES = ("has_it", "genes_have_it", "had_it_untaught")
_COLUMNS = ("id", "origin_time", *_IDS[:-1], *_SWITCHES, "got_it_from", "got_it_by")


def pedigree(population: Population, begin: int, end: int, judge: Judge) -> pd.DataFrame:
    """Run on to `end`, with a row for each animat that is alive at any time from `begin` on."""
    population.run(begin - population.tournaments)
    size, log = population.config.population_size, new_log(population, end - begin)
    spell = Spell(population, 0, log, judge)
    rows = {animat: _row(animat, spell, size) for animat in sorted(population.ids.tolist())}
    while left := end - population.tournaments:
        forebears = spell.forebears(population.ids.tolist())
        spell = Spell(population, left, log, judge, forebears=forebears)
        for child, replaced in zip(spell.children, spell.births["replaced"].tolist(), strict=True):
            rows[child] = _row(child, spell, size)
            rows[replaced]["destruction_time"] = rows[child]["origin_time"]
    types = dict.fromkeys(_IDS, "Int64") | dict.fromkeys(_SWITCHES, "boolean")
    return pd.DataFrame(rows.values(), columns=_COLUMNS).astype(types).set_index("id")


def _row(animat: int, spell: Spell, size: int) -> dict[str, Any]:
    row: dict[str, Any] = {"id": animat, "origin_time": max(animat - size + 1, 0)}
    row["has_it"] = spell.shown(animat) == WHOLE
    row["genes_have_it"] = spell.in_genes(animat) == WHOLE
    if animat in spell.children:
        row["winner"], row["mate"], teacher = spell.kin(animat)
        row["teacher"] = None if teacher == NOBODY else teacher
        row["had_it_untaught"] = spell.passing(animat).before_lesson
        if link := spell.link(animat):
            row["got_it_from"], row["got_it_by"] = link.source, "lesson" if link.taught else "genes"
    return row


def standard_csv(births: pd.DataFrame, root: int) -> bytes:
    """The table with an `ancestor_list`, in the form that tools for trees need.

    They take one ancestor each, which is the winner, and one root. So a first row, whose id `root`
    is no animat's, stands for all that came before the window.
    """
    table = births.astype(dict.fromkeys(_SWITCHES, "Int8")).reindex([root, *births.index])
    table["origin_time"] = table["origin_time"].fillna(0).astype(int)
    table.loc[root, "destruction_time"] = 0
    ancestors = [f"[{parent}]" for parent in table.pop("winner").fillna(root)]
    table.insert(0, "ancestor_list", ["[none]", *ancestors[1:]])
    return table.to_csv(lineterminator="\n").encode()


def newick(births: pd.DataFrame, role: str) -> str:
    """The tree of those alive at the window's end, through each one's `teacher` or `winner`.

    It keeps only them and the animats at which their lines part, so however long the window, it is
    no deeper than the population is large. Lengths are in tournaments.
    """
    above, born = births[role].dropna().to_dict(), births["origin_time"].to_dict()
    below: dict[Any, list[tuple[Any, str]]] = defaultdict(list)

    def joined(branches: list[tuple[Any, str]], time: int) -> str:
        return f"({','.join(f'{text}:{born[top] - time}' for top, text in branches[::-1])})"

    for animat, alive in births["destruction_time"].isna()[::-1].items():
        branches = below.pop(animat, [])
        if alive or len(branches) > 1:
            branches = [(animat, f"{joined(branches, born[animat]) if branches else ''}{animat}")]
        below[above.get(animat)] += branches
    return f"{joined(below[None], min(born.values()))};\n"


def counts_of(births: pd.DataFrame) -> pd.DataFrame:
    """After each birth, how many of the living have the behaviour, and how many have its genes."""
    has = births[["has_it", "genes_have_it"]].astype(int).set_axis(["animats", "genotypes"], axis=1)
    gained = has.groupby(births["origin_time"]).sum()
    lost = has.groupby(births["destruction_time"]).sum()
    counts = gained.sub(lost, fill_value=0).cumsum().astype(int)
    return counts.loc[lost.index].rename_axis("tournament")
