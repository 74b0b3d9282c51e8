"""Tracing the populations of a study, several at once."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from evolution.analysis.origins import origins_table, read_origins
from evolution.study.run.display import Display
from evolution.study.run.workers import local_workers
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import STUDY_FILE, RunSettings, run_path
from evolution.study.store.settings_files import read_conditions
from evolution.study.store.summary import Row, study_rows
from evolution.tracing.folder import check_folder, mark_folder, origin_row, write_origins
from evolution.tracing.replays import Replay, check_model
from rc_gym.errors import InputError
from rc_gym.storage.files import blaming
from rc_gym.storage.folders import claiming


class _Job(NamedTuple):
    folder: Path
    settings: RunSettings
    row: Row
    rules: Rules
    map: int

    @property
    def key(self) -> tuple[str, int, int]:
        return self.row["condition"], self.row["index"], self.map


def trace_study(
    study: Path,
    out: Path,
    map_number: int | None,
    rules: Rules,
    workers: int | None,
    display: Display,
) -> pd.DataFrame:
    conditions = read_conditions(study / STUDY_FILE)
    results = study_rows(study, conditions)
    jobs = [
        _Job(run_path(study, *key), conditions[key[0]].run_settings(*key), row, rules, number)
        for key, row in results.items()
        if 0 < (number := map_number or row["highest_map"]) <= row["highest_map"]
    ]
    if not jobs:
        what = f"map {map_number}" if map_number else "a map"
        raise InputError(f"{study}: none of its finished populations has achieved {what}")
    check_folder(out, conditions)
    with blaming(study):
        rules.check_used(list(conditions.values()))
        for settings in {job.row["condition"]: job.settings for job in jobs}.values():
            rules.of_run(settings)
            check_model(study, settings)

    order, failures = list(conditions), []
    with claiming(out):
        mark_folder(out, conditions)
        rows = {
            (row["condition"], row["index"], row["map"]): row | {"seed": result["seed"]}
            for row in read_origins(out)
            if (result := results.get((row["condition"], row["index"])))
            and row["tournaments"] == result["tournaments"]
        }
        # Index first, so that conditions stay level whenever it stops.
        left = sorted((job for job in jobs if job.key not in rows), key=lambda job: job.key[1])
        display.say(f"To trace: {len(left):,} of {len(jobs):,} populations.")
        total, to_do = (sum(job.row["tournaments"] for job in some) for some in (jobs, left))
        with display.bar(total, total - to_do) as bar, closing(local_workers(workers)) as hired:
            for job, outcome in hired.results(_trace, left):
                if isinstance(outcome, InputError):
                    failures.append(outcome)
                    display.note(f"rcplus: {outcome}")
                else:
                    rows[job.key] = outcome
                    keys = sorted(rows, key=lambda key: (order.index(key[0]), key))
                    write_origins(out, map(rows.__getitem__, keys))
                bar.update(job.row["tournaments"])
    if failures:
        raise InputError(
            f"{len(failures)} of {len(jobs)} populations could not be traced; "
            f"the first was {failures[0]}"
        )
    return origins_table(rows[job.key] for job in jobs)


def _trace(job: _Job) -> Row | InputError:
    try:
        replay = Replay.of_folder(job.folder, job.settings, job.row, job.rules)
        with blaming(job.folder):
            return origin_row(job.row["condition"], job.row["index"], replay.follow(job.map)[0])
    except InputError as error:
        return error
