"""`rcplus study`: many populations under several conditions, into one folder."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evolution.study.run.display import Display
from evolution.study.run.driver import CHECKPOINT_SECONDS, Driver, Pace
from evolution.study.run.estimating import SCORING_COST, span, time_tournaments, warm_up
from evolution.study.run.ledger import Ledger
from evolution.study.run.run_folder import RunFolder
from evolution.study.run.slices import Slice
from evolution.study.run.workers import Workers, local_workers
from evolution.study.store.planning import Starts, plan_study, with_start
from evolution.study.store.rules import GivenRules, Rules
from rc_gym.errors import InputError
from rc_gym.storage.folders import claiming
from rc_gym.storage.held_files import unless_held

if TYPE_CHECKING:
    from distributed import Client

DEFAULT_FOLDER = "runs/study"


def run_study(
    out: str | Path = DEFAULT_FOLDER,
    *,
    config: str | Path | None = None,
    strategies: Sequence[str] | None = None,
    start: Starts | None = None,
    teacher_rule: GivenRules = None,
    lesson_rule: GivenRules = None,
    workers: int | None = None,
    scheduler: "str | Client | None" = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    dry_run: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Run a study in the folder `out`, or resume the one there. Returns the folder.

    Args:
        out: The study's folder.
        config: A TOML file of settings, conditions and sweeps.
        strategies: A condition for each. By default, the published five and the controls.
        start: Saved populations or run folders, whose weights the founders take in turn.
        teacher_rule: Your own rule, for each condition whose strategy names `custom`: a function,
            or its file. Several are a sweep.
        lesson_rule: The same for a lesson. Among several, `None` is the built-in one.
        workers: Local processes. By default, one for each core.
        scheduler: The address of a Dask scheduler, or a client, in place of `workers`.
        checkpoint_seconds: The time between a population's checkpoints.
        dry_run: Only say what there is to do, and how long it will take.
        quiet: Show no plan and no progress.
        **settings: `populations`, `first_index`, `tournaments`, `stop_at_map` and the fields of
            `Config`. They override `config`, and a list of values is a sweep.
    """
    folder, display = Path(out), Display(quiet)
    pace = Pace(workers=workers, checkpoint_seconds=checkpoint_seconds)
    if workers is not None and scheduler is not None:
        raise InputError("give --workers or --scheduler, not both")
    rules = Rules(teacher_rule=teacher_rule, lesson_rule=lesson_rule)
    flags = with_start(
        settings if strategies is None else settings | {"strategy": strategies}, start
    )
    # Planned before the folder is claimed too, so that bad input leaves no folder behind.
    ledger = Ledger(folder, plan_study(folder, config, flags, rules))
    if dry_run:
        with closing(_hire(pace, scheduler)) as hired:
            _announce(ledger, hired, rules, display)
        return folder
    with claiming(folder), closing(_hire(pace, scheduler)) as hired:
        ledger = Ledger(folder, plan_study(folder, config, flags, rules))
        _announce(ledger, hired, rules, display)
        ledger.write_plan(rules)
        if ledger.finished < ledger.planned:
            _drive(ledger, hired, pace, rules, display)
    return folder


def _hire(pace: Pace, scheduler: "str | Client | None") -> Workers:
    if scheduler is None:
        return local_workers(pace.workers)
    try:
        from evolution.study.run.cluster import Cluster
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask: pip install 'rc-gym[cluster]'") from None
    return Cluster(scheduler)


def _announce(ledger: Ledger, workers: Workers, rules: Rules, display: Display) -> None:
    left = ledger.tournaments_left
    if not left:
        display.say(f"Already finished: all {ledger.planned:,} populations.")
        return
    warm_up(display.note)
    ledger.take_fingerprints()
    trials = {name: ledger.conditions[name].run_settings(name, 0) for name in left}
    costs = time_tournaments(trials, rules)
    unfinished = Counter(name for name, _ in ledger.unfinished())
    seconds = sum(costs[name] * (left[name] + unfinished[name] * SCORING_COST) for name in left)
    count = min(workers.count(), unfinished.total())
    at_once = max(count, 1)
    display.say(
        f"To run: {unfinished.total():,} of {ledger.planned:,} populations, {at_once} at a time. "
        f"Expect {span(seconds / at_once)}: the more they learn, the longer they take."
    )
    width = max(map(len, ledger.conditions))
    for name, condition in ledger.conditions.items():
        size = f"{condition.populations:,} x {condition.tournaments:,} tournaments"
        display.say(f"  {name:{width}}  {size}: {condition.describe()}")
    if not count:
        display.note("The cluster has no worker yet. The study begins when one joins.")


def _drive(ledger: Ledger, workers: Workers, pace: Pace, rules: Rules, display: Display) -> None:
    failures: list[InputError] = []
    total = sum(each.populations * each.tournaments for each in ledger.conditions.values())
    with display.bar(total, total - sum(ledger.tournaments_left.values())) as bar:

        def note(run: RunFolder, done: Slice | InputError) -> None:
            if isinstance(done, InputError):
                failures.append(done)
                display.note(f"rcplus: {done}")
                return
            if run.row:
                ledger.enter(run.row)
            with unless_held():
                ledger.write_summary(unless_recent=True)
            bar.set_postfix_str(f"{ledger.finished}/{ledger.planned} populations", refresh=False)
            bar.update(done.covered)

        runs = (ledger.run(name, index, rules) for name, index in ledger.unfinished())
        try:
            Driver(workers, pace, note).drive(runs)
        finally:
            ledger.write_summary()
    if failures:
        raise InputError(
            f"{len(failures)} of {ledger.planned} populations could not finish; "
            f"the first was {failures[0]}"
        )
