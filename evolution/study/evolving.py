"""`rcplus evolve`: one population, into one folder."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from evolution.animat import Animat
from evolution.population import RuleSource
from evolution.study.run.display import Display
from evolution.study.run.driver import CHECKPOINT_SECONDS, Driver, Pace
from evolution.study.run.estimating import time_tournaments, warm_up
from evolution.study.run.run_folder import RunFolder
from evolution.study.run.slices import Slice
from evolution.study.run.workers import ThisProcess
from evolution.study.store.fingerprint import fingerprinted
from evolution.study.store.planning import (
    asked_of_run,
    default_run_folder,
    plan_run,
    with_start,
)
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import SUMMARY_FILE, strategy_name
from evolution.study.store.saved import CHECKPOINT_FILE, tournaments_saved
from evolution.study.store.summary import run_row
from rc_gym.errors import InputError
from rc_gym.storage.folders import claiming

PLOT_FILE = "fitness.png"
GIF_FILE = "champion.gif"


def evolve(
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    start: str | Path | None = None,
    teacher_rule: RuleSource | None = None,
    lesson_rule: RuleSource | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Evolve a population in the folder `out`, or resume the one there. Returns the folder.

    Args:
        out: The run's folder. By default, `runs/STRATEGY-SEED`.
        config: A TOML file of settings, or the folder of a run or of a study's population.
        start: A saved population, or a run folder, whose weights the founders take.
        teacher_rule: Your own rule, for a strategy that names `custom`: a function, or its file.
        lesson_rule: Your own rule for a lesson: a function, or its file.
        checkpoint_seconds: The time between checkpoints.
        quiet: Show no plan and no progress.
        **settings: `tournaments`, `stop_at_map` and the fields of `Config`. They override `config`.
    """
    pace, display = Pace(checkpoint_seconds=checkpoint_seconds), Display(quiet)
    rules = Rules(teacher_rule=teacher_rule, lesson_rule=lesson_rule)
    asked = asked_of_run(config, with_start(settings, start))
    folder = default_run_folder(asked, rules) if out is None else Path(out)
    plan_run(folder, asked, rules)  # so that bad input leaves no folder behind
    with claiming(folder):
        plan = plan_run(folder, asked, rules)
        row, name = run_row(folder, plan), strategy_name(plan.strategy)
        if row and plan.is_finished(row["tournaments"], row["highest_map"]):
            if (folder / CHECKPOINT_FILE).exists():
                # It may have set out for a goal that is now given up.
                with suppress(InputError):  # its result stands all the same
                    RunFolder(folder, plan, rules, name, 0).open()
            display.say(f"Already finished: {plan.describe()}.")
        else:
            warm_up(display.note)
            plan = fingerprinted(folder, plan)
            display.say(f"Evolving {plan.describe()}.")
            time_tournaments({"": plan}, rules)
            _drive(RunFolder(folder, plan, rules, name, 0), pace, display)
        _draw(folder)
    return folder


def _drive(run: RunFolder, pace: Pace, display: Display) -> None:
    with display.bar(run.settings.tournaments, tournaments_saved(run.path)) as bar:

        def show(_: RunFolder, done: Slice | InputError) -> None:
            if isinstance(done, InputError):
                raise done
            fitness = f"best {done.best_fitness}, mean {done.mean_fitness:.2f}"
            bar.set_postfix_str(fitness, refresh=False)
            bar.update(done.covered)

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
