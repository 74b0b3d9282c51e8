"""From what was asked for and what a folder already holds, to the settings to run.

A flag overrides a file, and what neither sets comes from the folder before the defaults. So a
later release with other defaults still goes on with the same work.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from evolution.config import CONTROLS, ENGINE_VERSION, PUBLISHED_STRATEGIES
from evolution.study.store.names import check_new_name
from evolution.study.store.rules import BUILT_IN, Rules
from evolution.study.store.run_settings import (
    FREE_TO_CHANGE,
    RUN,
    RUN_FILE,
    STUDY,
    STUDY_FILE,
    Condition,
    RunSettings,
    run_path,
    strategy_name,
)
from evolution.study.store.saved import (
    CHECKPOINT_FILE,
    read_saved,
    tournaments_saved,
    weights_digest,
)
from evolution.study.store.settings_files import (
    expand,
    locate,
    names_conditions,
    read_conditions,
    read_run_settings,
    read_run_table,
    read_table,
    study_of,
)
from evolution.study.store.summary import run_row, study_rows
from rc_gym.errors import InputError
from rc_gym.storage.files import Table, blaming
from rc_gym.storage.settings import check_goal, check_same

Settings = TypeVar("Settings", bound=RunSettings)
Starts = str | Path | Sequence[str | Path]


def with_start(flags: Table, start: Starts | None) -> Table:
    """The flags, and `--from` as it overrides a file."""
    return flags if start is None else flags | {"from": locate(start, Path()), "from_digests": ()}


def asked_of_run(file: str | Path | None, flags: Table) -> Table:
    """The settings that were given for one run."""
    asked = ({} if file is None else read_run_table(Path(file))) | flags
    RunSettings(**flags)  # so that a wrong flag is not blamed on the file
    with blaming(file) if file else nullcontext():
        if "conditions" in asked or "populations" in asked:
            raise InputError("this describes a study; give it to rcplus study")
        if len(RunSettings(**asked).starts) > 1:
            raise InputError("from names several populations, and one run starts from one")
    return asked


def default_run_folder(asked: Table, rules: Rules) -> Path:
    settings = RunSettings(**_for_new_run(asked, rules))
    return Path("runs", f"{strategy_name(settings.strategy)}-{settings.seed}")


def _for_new_run(asked: Table, rules: Rules) -> Table:
    return {"strategy": "custom"} | asked if rules.named["teacher_rule"] else asked


def plan_run(folder: Path, asked: Table, rules: Rules) -> RunSettings:
    if any(len(named) > 1 for named in rules.named.values()):
        raise InputError("one run has one rule of a kind; give several to rcplus study")
    if study_of(folder):
        raise InputError(f"{folder} belongs to a study; resume it with rcplus study")
    stored = read_run_settings(folder / RUN_FILE) if RUN.holds(folder) else None
    settings = _resolve(RunSettings, asked if stored else _for_new_run(asked, rules), stored, rules)
    if stored:
        check_same(folder, stored, settings, FREE_TO_CHANGE)
        _check_begun(folder, settings)
        row = run_row(folder, stored)
        reached = max(tournaments_saved(folder), row["tournaments"] if row else 0)
        check_goal(folder, "tournaments", settings.tournaments, reached)
    rules.check_used([settings])
    return settings


def plan_study(
    folder: Path, file: str | Path | None, flags: Table, rules: Rules
) -> dict[str, Condition]:
    stored = read_conditions(folder / STUDY_FILE) if STUDY.holds(folder) else {}
    study = {} if file is None else read_table(Path(file))
    expand({}, flags)  # so that a wrong flag is not blamed on the file
    if stored and not names_conditions(study | flags):
        study |= {"conditions": {name: {} for name in stored}}
    else:
        study = _rule_settings(study, rules) | study
        if not names_conditions(study | flags):
            study |= {"strategy": PUBLISHED_STRATEGIES + CONTROLS}
    with blaming(file) if file else nullcontext():
        asked = expand(study, flags)
    if stored and asked.keys() != stored.keys():
        raise InputError(
            f"{folder} holds the conditions (strategies) {', '.join(stored)}, not "
            f"{', '.join(asked)}; choose another --out, and report the two together"
        )
    conditions = {}
    for name in stored or asked:
        condition = conditions[name] = _resolve(Condition, asked[name], stored.get(name), rules)
        if stored:
            check_same(f"{folder} (condition {name})", stored[name], condition, FREE_TO_CHANGE)
            first = condition.first_index
            _check_begun(run_path(folder, name, first), condition.run_settings(name, first))
        else:
            check_new_name(name)
    if stored:
        _check_goals(folder, stored, conditions)
    rules.check_used(list(conditions.values()))
    return conditions


def _check_begun(run: Path, settings: RunSettings) -> None:
    """Notice if a file of settings was edited after the work began."""
    try:
        begun = read_saved(run)[0] if (run / CHECKPOINT_FILE).exists() else read_run_settings(run)
    except (InputError, OSError):
        return  # a matter for that run alone
    check_same(run, begun, settings, FREE_TO_CHANGE)


def _check_goals(folder: Path, stored: dict[str, Condition], asked: dict[str, Condition]) -> None:
    """A study's goals may fall as far as its furthest checkpoint or result."""
    lowered = {
        name: old
        for name, old in stored.items()
        if asked[name].tournaments < old.tournaments or asked[name].populations < old.populations
    }
    rows = study_rows(folder, stored) if lowered else {}
    tournaments, populations = [], []
    for name, old in lowered.items():
        for count, index in enumerate(old.indices, 1):
            scored = rows[name, index]["tournaments"] if (name, index) in rows else 0
            if reached := max(tournaments_saved(run_path(folder, name, index)), scored):
                tournaments.append((reached, asked[name].tournaments))
                populations.append((count, asked[name].populations))
    for goal, pairs in ("tournaments", tournaments), ("populations", populations):
        for reached, wanted in sorted(pairs, reverse=True):
            check_goal(folder, goal, wanted, reached)


def _resolve(kind: type[Settings], asked: Table, stored: Settings | None, rules: Rules) -> Settings:
    table = (stored.table() if stored else {}) | asked
    # A fingerprint goes with the work that it was taken for, and not with a copy of its settings.
    table["model"] = stored.model if stored else ""
    if "from" in asked:
        digests = []
        for start in asked["from"]:
            saved, state = read_saved(Path(start))
            for name in "population_size", "hidden", "biases":
                table.setdefault(name, theirs := getattr(saved, name))
                if (ours := getattr(kind(**table), name)) != theirs:
                    raise InputError(f"{start}: {name} is {theirs}, not {ours}")
            digests.append(weights_digest(state))
        if list(asked.get("from_digests") or digests) != digests:
            raise InputError(
                "the population named by `from` has changed since from_digests was set"
            )
        table["from_digests"] = digests
    settings = kind(**table)
    if len(settings.starts) != len(settings.from_digests):
        raise InputError("from_digests does not go with `from`")
    if settings.engine != ENGINE_VERSION:
        raise InputError(
            f"engine is {settings.engine}, but this rc-gym has engine {ENGINE_VERSION}, "
            "which would give other histories"
        )
    if stored and not settings.lesson_rule:
        settings = settings.replace(lesson_rule=BUILT_IN)  # a rule given now is for the others
    return settings.replace(**rules.chosen(settings))


def _rule_settings(study: Table, rules: Rules) -> Table:
    """Several rules are a sweep, unless the file gives them to its conditions by name."""
    tables = [study, *study.get("conditions", {}).values()]
    settings: Table = {"strategy": "custom"} if rules.named["teacher_rule"] else {}
    for option, named in rules.named.items():
        if any(option in table for table in tables):
            settings[option] = BUILT_IN
        elif len(named) > 1:
            settings[option] = list(named)
    return settings
