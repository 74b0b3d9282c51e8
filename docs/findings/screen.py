"""Run the screen of plan.md, adding the missing rows to screen.csv, and print its table."""

import csv
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from evolution import Config, Population
from evolution.config import PUBLISHED_STRATEGIES

ROWS = Path(__file__).with_name("screen.csv")
READINGS = ("loss", "target", "clip_learned", "transcription", "put_down", "iota")
CANDIDATES = {
    "starting": ("mean", "raw", False, "continuous", "anywhere", 15),
    "literal": ("sum", "raw", False, "discrete", "anywhere", 15),
    "resolved": ("mean", "resolved", False, "continuous", "anywhere", 15),
    "water": ("mean", "raw", False, "continuous", "water", 15),
    "peer": ("mean", "raw", False, "continuous", "water", 1),
    "peer-sum": ("sum", "resolved", True, "continuous", "water", 1),
}
# The candidate whose `none` populations each one shares.
WORLDS = {"literal": "starting", "resolved": "starting", "peer-sum": "peer"}
STRATEGIES = (*PUBLISHED_STRATEGIES, "none")
MAPS = [f"achieved_{number}" for number in range(1, 5)]
PUBLISHED_LEARNERS = np.array([0.99, 0.66, 0.464, 0.412])
PUBLISHED_FLOOR = np.array([1, 1, 0.9, 0.9])


def planned() -> list[tuple[str, str, int]]:
    return [
        (candidate, strategy, index)
        for index in range(20)
        for candidate in CANDIDATES
        for strategy in STRATEGIES
        if (candidate not in WORLDS if strategy == "none" else index < 8)
    ]


def evolve(job: tuple[str, str, int]) -> list[object]:
    candidate, strategy, index = job
    readings = dict(zip(READINGS, CANDIDATES[candidate], strict=True))
    seed = 1000 * (STRATEGIES.index(strategy) + 1) + index
    population = Population(Config(strategy=strategy, seed=seed, variety=False, **readings))
    for _ in population.records(2_000_000):
        if 4 in population.achieved:
            break
    return [*job, *(population.achieved.get(number) for number in range(1, 5))]


def distances(rows: pd.DataFrame) -> pd.DataFrame:
    shares = rows[MAPS].notna().groupby([rows.strategy == "none", rows.candidate]).mean()
    table = {}
    for candidate in CANDIDATES:
        learners = shares.loc[False, candidate].to_numpy()
        others = shares.loc[True, WORLDS.get(candidate, candidate)].to_numpy()
        gaps = np.abs(learners - PUBLISHED_LEARNERS), np.maximum(PUBLISHED_FLOOR - others, 0)
        table[candidate] = [*learners, *others, *np.mean(gaps, axis=1), np.mean(gaps)]
    columns = [f"{who} {number}" for who in ("learners", "none") for number in range(1, 5)]
    return pd.DataFrame(table, [*columns, "learners' distance", "none's distance", "distance"]).T


def main() -> None:
    if not ROWS.exists():
        ROWS.write_text(",".join(["candidate", "strategy", "index", *MAPS]) + "\n")
    done = set(pd.read_csv(ROWS).iloc[:, :3].itertuples(index=False, name=None))
    jobs = [job for job in planned() if job not in done]
    with ProcessPoolExecutor() as pool, ROWS.open("a", buffering=1, newline="") as file:
        rows = tqdm(pool.map(evolve, jobs), total=len(jobs))
        csv.writer(file, lineterminator="\n").writerows(rows)
    print(distances(pd.read_csv(ROWS)).round(3).to_string())


if __name__ == "__main__":
    main()
