"""Running the scoreboard in a folder, which keeps each run as soon as it ends."""

from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import loky
import pandas as pd
from pydantic import Field, model_validator
from tqdm import tqdm

from evolution.scoreboard.methods import METHODS, race
from evolution.scoreboard.picture import draw
from evolution.scoreboard.referee import Result
from evolution.scoreboard.tables import (
    RUNGS,
    RUNS_FILE,
    SUMMARY_FILE,
    Entry,
    as_frame,
    read_runs,
    summarise,
    write_csv,
)
from evolution.study.run.display import Display
from evolution.study.run.workers import LocalProcesses
from evolution.study.store.fingerprint import fingerprint
from evolution.study.store.run_settings import RunSettings
from rc_gym.envs.ids import task_of
from rc_gym.errors import InputError
from rc_gym.fingerprints import digest
from rc_gym.options import Options
from rc_gym.storage.files import Table, blaming
from rc_gym.storage.folders import Work, claiming
from rc_gym.storage.held_files import unless_held
from rc_gym.storage.settings import as_stored, check_model, check_same, write_table

FORMAT = 1
_BOARD = Work("scoreboard.toml", FORMAT)
_EXTRAS = {"search": "ribs", "rl": "stable_baselines3"}


class Board(Options):
    """What a scoreboard holds. All but `seconds` may change, and the runs so far are kept."""

    seconds: float = Field(default=60, gt=0, le=10**6)
    """The budget of each run, in CPU seconds."""
    seeds: int = Field(default=10, ge=1, le=1000)
    """Runs of each search and of each kind of evolution, with the seeds from 1 on."""
    ppo_seeds: int = Field(default=3, ge=1, le=1000)
    """Runs of each kind of PPO."""
    envs: tuple[str, ...] = Field(default=RUNGS, min_length=1)
    """The rungs."""
    methods: tuple[str, ...] = Field(default=tuple(METHODS), min_length=1)
    """The methods."""
    model: str = Field(default="", title="the model's fingerprint")
    """A digest of the rungs' settings, and of how evolution behaves."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, known in ("envs", RUNGS), ("methods", METHODS):
            for wrong in (one for one in getattr(self, name) if one not in known):
                raise ValueError(
                    f"{name} cannot hold {wrong!r:.60}: choose from {', '.join(known)}"
                )
        return self

    @property
    def entries(self) -> list[Entry]:
        """Seed by seed, so that work which is stopped has some of everything."""
        return [
            Entry(env, method, seed)
            for seed in range(1, max(self.seeds, self.ppo_seeds) + 1)
            for env in dict.fromkeys(self.envs)
            for method in dict.fromkeys(self.methods)
            if seed <= (self.ppo_seeds if METHODS[method].needs == "rl" else self.seeds)
        ]


class Crew(Options):
    """Who does the work."""

    workers: int | None = Field(default=None, ge=1, le=1024)
    """Runs side by side. Default: one for each core."""


def run_scoreboard(
    out: str | Path, *, workers: int | None = None, quiet: bool = False, **settings: Any
) -> pd.DataFrame:
    """Do the runs that the folder `out` lacks, and write its tables and figure.

    `settings` are the fields of `Board`. Returns the summary.
    """
    folder, display, crew = Path(out), Display(quiet), Crew(workers=workers)
    _check_extras(_plan(folder, settings), folder)  # so that bad input leaves no folder behind
    with claiming(folder):
        board, model, runs = _plan(folder, settings), _fingerprint(), read_runs(folder)
        check_model(folder, board.model or model, model)
        write_table(
            folder / _BOARD.file, {"format": FORMAT} | board.model_dump() | {"model": model}
        )
        entries = board.entries
        if left := [entry for entry in entries if entry not in runs]:
            hours, done = len(left) * board.seconds / 3600, len(entries) - len(left)
            display.say(
                f"{len(left)} runs to do: at most {hours:.2g} core-hours, and the checking."
            )
            # Never in this process, whose libraries may use several threads.
            with (
                closing(LocalProcesses(crew.workers or loky.cpu_count())) as hired,
                tqdm(total=len(entries), initial=done, unit="run", disable=quiet) as bar,
            ):
                for entry, result in hired.results(partial(_race, seconds=board.seconds), left):
                    runs[entry] = result
                    with unless_held():
                        write_csv(folder / RUNS_FILE, as_frame(runs))
                    bar.update()
            write_csv(folder / RUNS_FILE, as_frame(runs))
        asked = as_frame({entry: runs[entry] for entry in entries})
        write_csv(folder / SUMMARY_FILE, summary := summarise(asked))
        draw(folder, asked, board.seconds)
    return summary


def _plan(folder: Path, asked: Table) -> Board:
    if not _BOARD.holds(folder):
        return Board(**asked).replace(model="")
    table = _BOARD.read(folder)
    with blaming(folder / _BOARD.file):
        saved = Board(**as_stored(Board, table))
    board = saved.replace(**asked)
    check_same(folder, saved, board, ignore=["seeds", "ppo_seeds", "envs", "methods"])
    return board


def _check_extras(board: Board, folder: Path) -> None:
    for _, method, _ in sorted(board.entries - read_runs(folder).keys()):
        if (extra := METHODS[method].needs) and not find_spec(_EXTRAS[extra]):
            raise InputError(
                f'{method} needs pip install "rc-gym[{extra}]"; or name the others with --methods'
            )


def _fingerprint() -> str:
    words = [fingerprint(RunSettings()), *(repr(task_of(env).unusual()) for env in RUNGS)]
    return digest(list(word.encode()) for word in words)


def _race(entry: Entry, seconds: float) -> Result:
    return race(entry.method, task_of(entry.env), entry.seed, seconds)
