"""`rcplus trace`: a population, a run or a study."""

from pathlib import Path

import pandas as pd
from pydantic import Field

from evolution.analysis.origins import TRACE_FOLDER
from evolution.population import Population
from evolution.study.run.display import Display
from evolution.study.store.rules import GivenRules, Rules
from evolution.study.store.run_settings import RUN_FILE, STUDY_FILE, RunSettings, strategy_name
from evolution.study.store.settings_files import read_conditions, read_run_settings, study_of
from evolution.study.store.summary import Row, run_row, study_rows
from evolution.tracing.findings import Trace
from evolution.tracing.folder import (
    check_folder,
    mark_folder,
    origin_row,
    write_origins,
    write_trace,
)
from evolution.tracing.replays import Replay
from evolution.tracing.studies import trace_study
from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.options import Options
from rc_gym.storage.files import blaming
from rc_gym.storage.folders import claiming


class Tracing(Options):
    """What to trace, and how."""

    map: int | None = Field(default=None, ge=1, le=MAPS)
    """The map that the behaviour is to win. Default: the highest achieved."""
    window: int | None = Field(default=None, ge=1, le=100_000)
    """Births in births.csv. Default: 30 for each animat of the population, up to 30,000."""
    workers: int | None = Field(default=None, ge=1, le=1024)
    """Local processes, for a study. Default: one for each core."""


class _Unsaved(Display):
    """One replay keeps no checkpoint, so at a stop it must not promise to go on."""

    def note(self, line: str) -> None:
        pass


def trace(
    source: str | Path | Population,
    map: int | None = None,
    *,
    out: str | Path | None = None,
    window: int | None = None,
    teacher_rule: GivenRules = None,
    lesson_rule: GivenRules = None,
    workers: int | None = None,
    quiet: bool = False,
) -> Trace | pd.DataFrame:
    """Replay a population to find where a behaviour came from. Of a study, it gives a table.

    Args:
        source: The folder of a run, of a study or of one of its populations; or a `Population`
            that began with random founders.
        map: The map that the behaviour is to win. By default, the highest achieved.
        out: The folder for the files. By default, `trace` in the source's folder, if it has one.
        window: Births in `births.csv`. By default, 30 for each animat of the population.
        teacher_rule: Your own teacher rule, if the run was made with one. A study may need several.
        lesson_rule: Your own lesson rule, if the run was made with one. A study may need several.
        workers: Local processes, for a study. By default, one for each core.
        quiet: Show no progress.
    """
    asked = Tracing(map=map, window=window, workers=workers)
    rules = Rules(teacher_rule=teacher_rule, lesson_rule=lesson_rule)
    if isinstance(source, Population):
        settings = RunSettings(**source.config.model_dump())
        name, index = strategy_name(settings.strategy), 0
        replay, label = Replay.of_population(source), "the population"
    else:
        folder, label = Path(source), str(source)
        out = out or folder / TRACE_FOLDER
        if (folder / STUDY_FILE).is_file():
            return trace_study(folder, Path(out), asked.map, rules, asked.workers, Display(quiet))
        name, index, settings, row = _read_run(folder)
        with blaming(folder):
            rules.check_used([settings])
        replay = Replay.of_folder(folder, settings, row, rules)

    if out:
        check_folder(Path(out), {name: settings})
    with blaming(label):
        replay.judge(asked.map)
        with _Unsaved(quiet).bar(replay.tournaments, 0) as bar:
            found = replay.trace(asked.map, asked.window, lambda now: bar.update(now - bar.n))
    if out:
        with claiming(out := Path(out)):
            check_folder(out, {name: settings})
            mark_folder(out, {name: settings})
            write_origins(out, [origin_row(name, index, found)])
            write_trace(out, found)
    return found


def _read_run(folder: Path) -> tuple[str, int, RunSettings, Row | None]:
    """A run's condition and index, its settings and its result."""
    if study := study_of(folder):
        name, number = folder.resolve().parts[-2:]
        conditions, index = read_conditions(study / STUDY_FILE), int(number)
        if name not in conditions or index not in conditions[name].indices:
            raise InputError(f"{folder}: its study has no such population")
        row = study_rows(study, conditions).get((name, index))
        return name, index, conditions[name].run_settings(name, index), row
    if not (folder / RUN_FILE).is_file():
        cause = "not the folder of a run or a study" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: {cause}")
    settings = read_run_settings(folder / RUN_FILE)
    return strategy_name(settings.strategy), 0, settings, run_row(folder, settings)
