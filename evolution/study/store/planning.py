"""From what was asked for and what a folder already holds, to the settings to run.

A flag overrides a file, and what neither sets comes from the folder before the defaults. So a
later release with other defaults still goes on with the same work.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from evolution.config import CONTROLS, ENGINE_VERSION, PUBLISHED_STRATEGIES
from evolution.study.store.run_settings import (
    RUN_FILE,
    STUDY_FILE,
    Condition,
    RunSettings,
    Table,
    run_path,
    strategy_name,
)
from evolution.study.store.saved import read_saved, weights_digest
from evolution.study.store.settings_files import (
    blaming,
    expand,
    locate,
    names_conditions,
    read_conditions,
    read_run_settings,
    read_table,
)
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError
from rc_gym.storage.files import read_toml

Settings = TypeVar("Settings", bound=RunSettings)
Starts = str | Path | Sequence[str | Path]

_MAY_GROW = ("tournaments", "populations")


def with_start(flags: Table, start: Starts | None) -> Table:
    """The flags, and `--from` as it overrides a file."""
    return flags if start is None else flags | {"from": locate(start, Path()), "from_digests": ()}


def asked_of_run(file: str | Path | None, flags: Table) -> Table:
    """The settings that were given for one run."""
    asked = ({} if file is None else read_table(Path(file))) | flags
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
    place = folder.resolve()
    if (place.parent.parent / STUDY_FILE).is_file() and place.name.isdigit():
        raise InputError(f"{folder} belongs to a study; go on with rcplus study")
    stored = read_run_settings(folder / RUN_FILE) if _is_ours(folder, RUN_FILE) else None
    settings = _resolve(RunSettings, asked if stored else _for_new_run(asked, rule), stored, rule)
    if stored:
        _check_extends(stored, settings, str(folder))
    _check_rule_is_used([settings], rule)
    return settings


def plan_study(
    folder: Path, file: str | Path | None, flags: Table, rule: TeacherRule | None
) -> dict[str, Condition]:
    stored = read_conditions(folder / STUDY_FILE) if _is_ours(folder, STUDY_FILE) else {}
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
            _check_extends(stored[name], condition, f"{folder} (condition {name})")
            _check_first_run(folder, name, condition)
    _check_rule_is_used(list(conditions.values()), rule)
    return conditions


def _check_first_run(folder: Path, name: str, condition: Condition) -> None:
    """Notice if the study's own file was edited after its runs began."""
    first = run_path(folder, name, condition.first_index)
    try:
        begun = read_run_settings(first / RUN_FILE)
    except (InputError, OSError):
        return  # a matter for that run alone
    _check_extends(begun, condition.run_settings(name, condition.first_index), str(first))


def _is_ours(folder: Path, file: str) -> bool:
    """Whether the folder holds work of this kind. If it holds any other, it is refused."""
    if (folder / file).is_file() and {"format", "engine"} <= read_toml(folder / file).keys():
        return True
    if folder.is_file():
        raise InputError(f"{folder} is a file; choose another --out")
    for path in sorted(folder.glob("[!.]*")):
        if path.name != f"{file}.partial":
            raise InputError(f"{folder} holds other work ({path.name}); choose another --out")
    return False


def _resolve(
    kind: type[Settings], asked: Table, stored: Settings | None, rule: TeacherRule | None
) -> Settings:
    table = (stored.table() if stored else {}) | asked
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


def _check_extends(stored: RunSettings, asked: RunSettings, place: str) -> None:
    old, new = stored.table(), asked.table()
    grown = [name for name in _MAY_GROW if new.get(name, 0) > old.get(name, 0)]
    if difference := stored.difference(asked, ignore=grown):
        raise InputError(f"{place} holds other work: {difference}; choose another --out")


def _check_rule_is_used(settings: Sequence[RunSettings], rule: TeacherRule | None) -> None:
    if rule and not any(each.teacher_rule_digest for each in settings):
        raise InputError("--teacher-rule is given, but no strategy names custom")


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Keep other processes out of a folder. The system frees the lock however this one ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            yield
    except Timeout:
        raise InputError(f"{folder} is in use by another process") from None
    except OSError as error:
        cause = f"{error.strerror or error}; once that is mended, the same command goes on"
        raise OSError(error.errno, cause, str(error.filename or folder)) from error
