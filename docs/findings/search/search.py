"""Run the search of plan.md, going on from the rows that are here, and print its table.

Usage: python docs/findings/search/search.py [--table] [--workers N]
"""

import argparse
from pathlib import Path

import lessons
import numpy as np
import pandas as pd
import tomli_w

from evolution import read_study, run_study, tables
from evolution.config import PUBLISHED_STRATEGIES

HERE = Path(__file__).parent
FOLDER = HERE / "round-1"
SHARED = {
    "seed": 1201,
    "stop_at_map": 4,
    "variety": False,
    "stuck": "roam",
    "loss": "sum",
    "clip_learned": True,
    "target": "raw",
    "transcription": "discrete",
    "put_down": "anywhere",
    "iota": 15,
}
RESOLVED, UNCLIPPED = {"target": "resolved"}, {"clip_learned": False}
WATER, IOTA_1, STAY = {"put_down": "water"}, {"iota": 1}, {"stuck": "stay"}
CANDIDATES = {
    "base": {},
    "resolved": RESOLVED,
    "water": WATER,
    "water-resolved": WATER | RESOLVED,
    "iota-1": IOTA_1,
    "peer": WATER | IOTA_1,
    "peer-resolved": WATER | IOTA_1 | RESOLVED,
    "stay": STAY,
    "stay-peer": STAY | WATER | IOTA_1,
    "no-slope": {"lesson_rule": "no_slope"},
    "resolved-error": RESOLVED | {"lesson_rule": "resolved_error"},
    "momentum": {"lesson_rule": "momentum"},
    "output-only": {"lesson_rule": "output_only"},
    "output-only-unclipped": UNCLIPPED | {"lesson_rule": "output_only"},
    "hidden-only": {"lesson_rule": "hidden_only"},
    "hidden-only-unclipped": UNCLIPPED | {"lesson_rule": "hidden_only"},
    "logistic": {"lesson_rule": "logistic"},
    "logistic-unclipped": UNCLIPPED | {"lesson_rule": "logistic"},
    "stay-logistic": STAY | {"lesson_rule": "logistic"},
    "resolved-slope": RESOLVED | {"lesson_rule": "resolved_slope"},
}
STAGES = ((20, 2), (10, 4), (5, 8), (2, 16))
"""For each stage, the candidates in it, and the populations of each strategy that they reach."""
CONTROL_POPULATIONS = 20
WORLD = ("stuck", "put_down", "iota")
TIMES = [f"achieved_{number}" for number in tables.FITTED_MAPS]


def control_of(candidate: str) -> str:
    """The `none` condition that a candidate shares with all of the same world."""
    return "none+" + "+".join(str((SHARED | CANDIDATES[candidate])[name]) for name in WORLD)


def rows_of(summary: pd.DataFrame, candidate: str, count: int) -> dict[str, pd.DataFrame]:
    early = summary[summary["index"] < count]
    return {it: early[early["condition"] == f"{candidate}+{it}"] for it in PUBLISHED_STRATEGIES}


def distance(summary: pd.DataFrame, candidate: str, count: int) -> float:
    """The mean squared difference from the published shares, less what sampling adds to it."""
    published, cells = tables.published_counts()[::-1].cumsum() / 100, []
    for strategy, rows in rows_of(summary, candidate, count).items():
        assert len(rows) == count
        ours = rows[TIMES].notna().mean().to_numpy()
        theirs = published.loc[list(tables.FITTED_MAPS), strategy].to_numpy()
        cells.append((ours - theirs) ** 2 - ours * (1 - ours) / (count - 1))
    return float(np.mean(cells))


def run(sizes: dict[str, int], finalists: list[str], workers: int | None) -> pd.DataFrame:
    conditions = {
        f"{name}+{strategy}": CANDIDATES[name] | {"strategy": strategy, "populations": count}
        for name, count in sizes.items()
        for strategy in PUBLISHED_STRATEGIES
    }
    for name, changes in CANDIDATES.items():
        count = CONTROL_POPULATIONS if control_of(name) in map(control_of, finalists) else 1
        world = {option: value for option, value in changes.items() if option in WORLD}
        conditions[control_of(name)] = world | {"strategy": "none", "populations": count}
    if (FOLDER / "study.toml").exists():
        for name, count in read_study(FOLDER).planned.items():
            conditions[name]["populations"] = max(conditions[name]["populations"], count)
    plan = HERE / ".stage.toml"
    plan.write_text(tomli_w.dumps(SHARED | {"conditions": conditions}))
    names = sorted({each["lesson_rule"] for each in CANDIDATES.values() if "lesson_rule" in each})
    run_study(
        FOLDER, config=plan, lesson_rule=[getattr(lessons, n) for n in names], workers=workers
    )
    return read_study(FOLDER).summary


def search(workers: int | None) -> None:
    sizes, ranking = {}, list(CANDIDATES)
    for stage, (kept, count) in enumerate(STAGES, 1):
        ranking = ranking[:kept]
        sizes |= dict.fromkeys(ranking, count)
        summary = run(sizes, ranking if stage == len(STAGES) else [], workers)
        scores = {name: distance(summary, name, count) for name in CANDIDATES if name in ranking}
        ranking = sorted(scores, key=scores.get)


def table() -> pd.DataFrame:
    summary, lines = read_study(FOLDER).summary, {}
    for name in CANDIDATES:
        rows = rows_of(summary, name, STAGES[-1][1])
        control = {"none": summary[summary["condition"] == control_of(name)]}
        lines[name] = {
            strategy: "{} {} {} of {}".format(*each[TIMES].count(), len(each))
            for strategy, each in (rows | control).items()
        }
        if (count := min(map(len, rows.values()))) > 1:
            lines[name]["distance"] = round(distance(summary, name, count), 3)
            lines[name]["misfit"] = round(tables.misfit(rows)["misfit"], 1)
    return pd.DataFrame(lines).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="store_true", help="Only print the table.")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    if not arguments.table:
        search(arguments.workers)
    print(table().to_string(na_rep=""))
