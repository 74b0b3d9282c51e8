"""Whole commands, by the clock on the wall."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from evolution.benchmark.timing import Bench, Timing
from evolution.config import CONTROLS, PUBLISHED_STRATEGIES
from evolution.study import run_study
from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE, population_seed, run_path
from evolution.study.store.summary import read_summary, summary_line, write_summary

_FIRST_TOURNAMENT = "import evolution.study, evolution; evolution.Population().run(500)"
_FIRST_STEP = "import gymnasium as g; e = g.make('rc_gym:RCPlus-v0'); e.reset(); e.step(0)"


def start_up(bench: Bench) -> Iterator[Timing]:
    """From a new process to its first result, with an empty cache of kernels and a full one."""
    for name, code in (("record", _FIRST_TOURNAMENT), ("env step", _FIRST_STEP)):
        cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=bench.scratch)}
        yield Timing(f"first {name}, compiling", _wall("-c", code, **cache), "start")
        yield Timing(f"first {name}, compiled", _wall("-c", code, **cache), "start")


def workers(bench: Bench) -> Iterator[Timing]:
    """One study on one worker and on two."""
    tournaments, populations = bench.scaled(200_000), bench.scaled(12)
    study = ["-m", "rcplus", "study", "--strategies", "best-parent", "none", "--quiet"]
    study += ["--populations", str(populations), "--tournaments", str(tournaments)]
    _wall(*study, "--dry-run", "--out", str(bench.scratch / "unused"))
    one, two = (
        _wall(*study, "--workers", count, "--out", str(bench.scratch / count)) for count in "12"
    )
    what = f"study of {2 * populations} x {tournaments:,} tournaments, 2 workers"
    yield Timing(what, two, "study", "1 worker", one)


def report(bench: Bench) -> Iterator[Timing]:
    """Seven real populations, each copied to make up the numbers."""
    length = bench.scaled(4000)
    source = run_study(
        bench.scratch / "seven",
        strategies=(*PUBLISHED_STRATEGIES, *CONTROLS[:2]),
        populations=1,
        tournaments=length,
        record_interval=1,
        quiet=True,
    )
    for copies in (bench.scaled(10), bench.scaled(100)):
        folder = _multiplied(source, Path(tempfile.mkdtemp(dir=bench.scratch)), copies)
        seconds = _wall("-m", "rcplus", "report", str(folder))
        yield Timing(f"report on {7 * copies} populations of {length:,} records", seconds, "report")


def _multiplied(source: Path, folder: Path, copies: int) -> Path:
    plan = (source / STUDY_FILE).read_text()
    (folder / STUDY_FILE).write_text(plan.replace("populations = 1\n", f"populations = {copies}\n"))
    lines = []
    for row in read_summary(source / SUMMARY_FILE):
        for index in range(copies):
            original = run_path(source, row["condition"], 0)
            shutil.copytree(
                original,
                run_path(folder, row["condition"], index),
                copy_function=os.link,
                ignore=shutil.ignore_patterns(SUMMARY_FILE),
            )
            seed = population_seed(0, row["condition"], index)
            lines.append(summary_line(row | {"index": index, "seed": seed}))
    write_summary(folder / SUMMARY_FILE, lines)
    return folder


def _wall(*words: str, **environment: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *words], env=os.environ | environment, check=True, capture_output=True
    )
    return time.perf_counter() - start
