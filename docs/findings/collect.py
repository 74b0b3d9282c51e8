"""Copy what the findings need from a running confirmation into `study/`, and run the follow-ups.

Usage: python docs/findings/collect.py FOLDER
"""

import shutil
import sys
from pathlib import Path

import pandas as pd
from follow_ups import RAFT_FILE, distances, restarts

from evolution.agents import CHAMPION_FILE
from evolution.study.reading import Run, read_study
from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE

HERE = Path(__file__).parent
KEPT = HERE / "study"
FIRST_RECORDS, EVERY = 10, 50


def follow_up(run: Run) -> None:
    experiment = distances if run.condition == "none" else restarts
    path = HERE / f"{experiment.__name__}.csv"
    rows = pd.read_csv(path).to_dict("records") if path.exists() else []
    rows += [
        {"condition": run.condition, "index": run.index} | row for row in experiment(run.folder)
    ]
    if rows:
        table = pd.DataFrame(rows).round(4).drop_duplicates()
        table.sort_values(["condition", "index"], kind="stable").to_csv(path, index=False)


def collect(run: Run, kept: Path) -> None:
    kept.mkdir(parents=True, exist_ok=True)
    if (run.folder / RAFT_FILE).exists():
        follow_up(run)
        shutil.copy(run.folder / CHAMPION_FILE, kept)
        if not any(kept.parent.glob(f"*/{RAFT_FILE}")):
            shutil.copy(run.folder / RAFT_FILE, kept)
    # The history comes last, since it marks the population as collected.
    history = pd.read_csv(run.folder / "history.csv")
    thinned = history[(history.index < FIRST_RECORDS) | (history.index % EVERY == EVERY - 1)]
    thinned.to_csv(kept / "history.csv", index=False, float_format="%.4g")


def main(folder: Path) -> None:
    summary = (folder / SUMMARY_FILE).read_bytes()  # first, so that no row lacks its history
    for run in read_study(folder).runs:
        kept = KEPT / run.folder.relative_to(folder)
        if run.finished and not (kept / "history.csv").exists():
            collect(run, kept)
    shutil.copy(folder / STUDY_FILE, KEPT)
    (KEPT / SUMMARY_FILE).write_bytes(summary)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
