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
from evolution.teacher_rules import TeacherRule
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


def default_run_folder(asked: Table, rule: TeacherRule | None) -> Path:
    settings = RunSettings(**_for_new_run(asked, rule))
    return Path("runs", f"{strategy_name(settings.strategy)}-{settings.seed}")


def _for_new_run(asked: Table, rule: TeacherRule | None) -> Table:
    return {"strategy": "custom"} | asked if rule else asked


def plan_run(folder: Path, asked: Table, rule: TeacherRule | None) -> RunSettings:
    if study_of(folder):
        raise InputError(f"{folder} belongs to a study; go on with rcplus study")
    stored = read_run_settings(folder / RUN_FILE) if RUN.holds(folder) else None
    settings = _resolve(RunSettings, asked if stored else _for_new_run(asked, rule), stored, rule)
    if stored:
        check_same(folder, stored, settings, FREE_TO_CHANGE)
        _check_begun(folder, settings)
        row = run_row(folder, stored)
        reached = max(tournaments_saved(folder), row["tournaments"] if row else 0)
        check_goal(folder, "tournaments", settings.tournaments, reached)
    _check_rule_is_used([settings], rule)
    return settings


def plan_study(
    folder: Path, file: str | Path | None, flags: Table, rule: TeacherRule | None
) -> dict[str, Condition]:
    stored = read_conditions(folder / STUDY_FILE) if STUDY.holds(folder) else {}
    study = {} if file is None else read_table(Path(file))
    expand({}, flags)  # so that a wrong flag is not blamed on the file
    if not names_conditions(study | flags):
        if stored:
            study |= {"conditions": {name: {} for name in stored}}
        else:
            study |= {"strategy": ["custom"] if rule else PUBLISHED_STRATEGIES + CONTROLS}
    with blaming(file) if file else nullcontext():
        asked = expand(study, flags)
    if stored and asked.keys() != stored.keys():
        raise InputError(
            f"{folder} holds the conditions (strategies) {', '.join(stored)}, not "
            f"{', '.join(asked)}; choose another --out, and report the two together"
        )
    conditions = {}
    for name in stored or asked:
        condition = conditions[name] = _resolve(Condition, asked[name], stored.get(name), rule)
        if stored:
            check_same(f"{folder} (condition {name})", stored[name], condition, FREE_TO_CHANGE)
            first = condition.first_index
            _check_begun(run_path(folder, name, first), condition.run_settings(name, first))
        else:
            check_new_name(name)
    if stored:
        _check_goals(folder, stored, conditions)
    _check_rule_is_used(list(conditions.values()), rule)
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


def _resolve(
    kind: type[Settings], asked: Table, stored: Settings | None, rule: TeacherRule | None
) -> Settings:
    table = (stored.table() if stored else {}) | asked
    # A fingerprint goes with the work that it was taken for, and not with a copy of its settings.
    table["model"] = stored.model if stored else ""
    if "from" in asked:
        digests = []
        for start in asked["from"]:
            saved, state = read_saved(Path(start))
            table.setdefault("population_size", saved.population_size)
            size = kind(**table).population_size
            if size != saved.population_size:
                raise InputError(f"{start}: population_size is {saved.population_size}, not {size}")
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
    if "custom" in settings.teacher_shares and rule is None:
        raise InputError("the strategy names custom, so name your rule's file with --teacher-rule")
    used = settings.rule_from(rule)
    return settings.replace(teacher_rule_digest=used.digest if used else "")


def _check_rule_is_used(settings: Sequence[RunSettings], rule: TeacherRule | None) -> None:
    if rule and not any(each.teacher_rule_digest for each in settings):
        raise InputError("--teacher-rule is given, but no strategy names custom")
