"""The TOML files: a run's settings, and a study's conditions and sweeps."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import tomli_w

from evolution.config import Config
from evolution.study.store.run_settings import (
    FORMAT,
    Condition,
    RunSettings,
    Table,
    check_format,
    check_name,
    strategy_name,
)
from rc_gym.errors import InputError
from rc_gym.storage.files import read_toml, replacing

MAX_CONDITIONS = 1000
_NEVER_SWEPT = ("from", "from_digests")


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Say where bad input came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def read_table(path: Path) -> Table:
    """A file of settings as typed, but with each `from` as a list of absolute paths."""
    table = read_toml(path)
    if not table:
        raise InputError(f"{path}: holds no settings")
    check_format(table.pop("format", FORMAT), path)
    conditions = table.get("conditions", {})
    if not isinstance(conditions, dict) or not all(type(c) is dict for c in conditions.values()):
        raise InputError(f"{path}: write each condition as a table, headed [conditions.NAME]")
    with blaming(path):
        for settings in (table, *conditions.values()):
            if "from" in settings:
                settings["from"] = locate(settings["from"], path.parent)
    return table


def locate(starts: object, base: Path) -> list[str]:
    """One path or several as absolute paths."""
    paths: Any = starts if isinstance(starts, list | tuple) else [starts]
    if not all(isinstance(path, str | Path) for path in paths):
        raise InputError(f"from cannot be {starts!r:.60}: give a path or a list of paths")
    return [str((base / Path(path).expanduser()).resolve()) for path in paths]


def names_conditions(study: Table) -> bool:
    return bool(study.get("conditions") or "strategy" in study or _sweeps(study))


def _sweeps(settings: Table) -> Table:
    return {
        option: values
        for option, values in settings.items()
        if isinstance(values, list | tuple) and option not in _NEVER_SWEPT
    }


def expand(study: Table, overrides: Table) -> dict[str, Table]:
    """The settings given for each condition, by name. A list of values is a sweep."""
    shared = dict(study)
    conditions: dict[str, Table] = {}
    taken: set[str] = set()
    for stem, own in (shared.pop("conditions", None) or {None: {}}).items():
        settings = shared | own | overrides
        swept = _sweeps(settings)
        for option, values in swept.items():
            if not values:
                raise InputError(f"{option} is an empty list")
        if len(conditions) + math.prod(map(len, swept.values())) > MAX_CONDITIONS:
            raise InputError(f"more conditions than the limit of {MAX_CONDITIONS}")
        for values in itertools.product(*swept.values()):
            point = dict(zip(swept, values, strict=True))
            with blaming(f"condition {stem!r:.140}") if stem else nullcontext():
                name = _name(stem, point, Condition(**settings | point))
            # Some file systems take no notice of letter case.
            if name.casefold() in taken:
                raise InputError(f"two conditions are named {name}")
            taken.add(name.casefold())
            conditions[name] = settings | point
    return conditions


def _name(stem: str | None, point: Table, condition: Config) -> str:
    parts = [] if stem is None else [stem]
    if "strategy" in point or not (parts or point):
        parts.append(strategy_name(condition.strategy))
    for option in sorted(point.keys() - {"strategy"}):
        parts.append(f"{option}={str(getattr(condition, option)).lower().removesuffix('.0')}")
    return check_name("+".join(parts))


def read_run_settings(path: Path) -> RunSettings:
    table = read_table(path)
    with blaming(path):
        return RunSettings(**table)


def read_conditions(path: Path) -> dict[str, Condition]:
    table = read_table(path)
    with blaming(path):
        return {name: Condition(**settings) for name, settings in expand(table, {}).items()}


def write_run_settings(path: Path, settings: RunSettings) -> None:
    _write(path, _portable(settings, path.parent))


def write_conditions(path: Path, conditions: Mapping[str, Condition]) -> None:
    """Write every setting: at the top if all conditions share it, else under each."""
    tables = {name: _portable(condition, path.parent) for name, condition in conditions.items()}
    shared = {
        option: value
        for option, value in next(iter(tables.values())).items()
        if all(table.get(option) == value for table in tables.values())
    }
    own = {
        name: {option: value for option, value in table.items() if option not in shared}
        for name, table in tables.items()
    }
    _write(path, shared | {"conditions": own})


def _portable(settings: RunSettings, folder: Path) -> Table:
    """The settings with paths from `folder`, so that it can move along with what it names."""
    starts = [Path(os.path.relpath(start, folder.resolve())) for start in settings.starts]
    table = settings.table() | {"from": tuple(start.as_posix() for start in starts)}
    return {option: value for option, value in table.items() if value not in ((), "")}


def _write(path: Path, table: Table) -> None:
    with replacing(path) as file:
        tomli_w.dump({"format": FORMAT} | table, file)
