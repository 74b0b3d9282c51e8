"""The scoreboard's runs as a file, and their summary."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from evolution.scoreboard.methods import METHODS
from evolution.scoreboard.referee import Result
from rc_gym.storage.files import replacing
from rc_gym.storage.tables import read_rows

RUNS_FILE, SUMMARY_FILE = "runs.csv", "summary.csv"
RUNGS = ("RCPlus-v0", "RCPlus-Hard32-v0", "RCPlus-Hard64-v0", "RCPlus-Hard128-v0")
COSTS = ["steps", "cpu_seconds"]


class Entry(NamedTuple):
    env: str
    method: str
    seed: int


Runs = dict[Entry, Result]
_COLUMNS = [*Entry._fields, *Result._fields]


def read_runs(folder: Path) -> Runs:
    runs: Runs = {}

    def parse(cells: list[str]) -> tuple[Entry, Result]:
        env, method, seed, reached, steps, seconds, maps = cells
        if env not in RUNGS or method not in METHODS:
            raise ValueError(f"the scoreboard has no run of {method!r:.30} on {env!r:.30}")
        if (entry := Entry(env, method, int(seed))) in runs:
            raise ValueError("this run has a row already")
        is_reached = bool(("false", "true").index(reached.lower()))
        return entry, Result(is_reached, int(steps), float(seconds), float(maps))

    if (folder / RUNS_FILE).exists():
        for entry, result in read_rows(folder / RUNS_FILE, _COLUMNS, parse):
            runs[entry] = result
    return runs


def as_frame(runs: Runs) -> pd.DataFrame:
    def place(entry: Entry) -> tuple[int, int, int]:
        return RUNGS.index(entry.env), list(METHODS).index(entry.method), entry.seed

    rows = [(*entry, *runs[entry]) for entry in sorted(runs, key=place)]
    return pd.DataFrame(rows, columns=_COLUMNS).round(3)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each rung and method. A cost is that by which half of its runs had met the goal."""
    costs = {name: runs[name].where(runs["reached"], np.inf) for name in COSTS}

    def halfway(values: "pd.Series[float]") -> float:
        return float(np.sort(values)[(len(values) - 1) // 2])

    summary = (
        runs.assign(**costs)
        .groupby(["env", "method"], sort=False)
        .agg(
            runs=("seed", "size"),
            reached=("reached", "sum"),
            steps=("steps", halfway),
            cpu_seconds=("cpu_seconds", halfway),
            maps_completed=("maps_completed", "mean"),
        )
    )
    return summary.replace(np.inf, np.nan).astype({"steps": "Int64"}).round(3).reset_index()


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as file:
        table.to_csv(file, index=False, lineterminator="\n")
