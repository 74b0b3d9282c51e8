"""`rcplus evolve`: one population, into one folder."""

from pathlib import Path
from typing import Any

from evolution.animat import Animat
from evolution.study.run.display import Display
from evolution.study.run.driver import CHECKPOINT_SECONDS, Driver, Pace
from evolution.study.run.estimating import time_tournaments
from evolution.study.run.run_folder import RunFolder, tournaments_saved
from evolution.study.run.slices import Slice
from evolution.study.run.workers import ThisProcess
from evolution.study.store.planning import (
    asked_of_run,
    claiming,
    default_run_folder,
    plan_run,
    with_start,
)
from evolution.study.store.run_settings import SUMMARY_FILE, strategy_name
from evolution.study.store.summary import read_summary
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError

PLOT_FILE = "fitness.png"
GIF_FILE = "champion.gif"


def evolve(
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    start: str | Path | None = None,
    teacher_rule: TeacherRule | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Evolve a population in the folder `out`, or go on with the one there. Returns the folder.

    `settings` are `tournaments` and the fields of `Config`, and override the TOML file `config`.
    `start` is a saved population, or a run folder, whose weights the founders take.
    """
    pace, display = Pace(checkpoint_seconds=checkpoint_seconds), Display(quiet)
    asked = asked_of_run(config, with_start(settings, start))
    folder = default_run_folder(asked, teacher_rule) if out is None else Path(out)
    plan_run(folder, asked, teacher_rule)  # so that bad input leaves no folder behind
    with claiming(folder):
        plan = plan_run(folder, asked, teacher_rule)
        run = RunFolder(folder, plan, teacher_rule, strategy_name(plan.strategy), 0)
        rows = read_summary(folder / SUMMARY_FILE)
        if any(row["tournaments"] == plan.tournaments for row in rows):
            run.check_settings()
            display.say(f"Already finished: {plan.describe()}.")
        else:
            display.say(f"Evolving {plan.describe()}.")
            time_tournaments({"": plan}, teacher_rule, display.note)
            _drive(run, pace, display)
        _draw(folder)
    return folder


def _drive(run: RunFolder, pace: Pace, display: Display) -> None:
    with display.bar(run.settings.tournaments, tournaments_saved(run.path)) as bar:

        def show(_: RunFolder, done: Slice | InputError) -> None:
            if isinstance(done, InputError):
                raise done
            fitness = f"best {done.best_fitness}, mean {done.mean_fitness:.2f}"
            bar.set_postfix_str(fitness, refresh=False)
            bar.update(done.held)

        Driver(ThisProcess(), pace, show).drive(iter([run]))


def _draw(folder: Path) -> None:
    scored = (folder / SUMMARY_FILE).stat().st_mtime
    pictures = folder / PLOT_FILE, folder / GIF_FILE
    if all(picture.exists() and picture.stat().st_mtime >= scored for picture in pictures):
        return
    from evolution.analysis.curves import plot_run
    from rc_gym.watching.viewing import watch

    plot_run(folder)
    watch([Animat.load(folder / "champion.json")], out=folder / GIF_FILE)
