"""The TOML files: a run's settings, and a study's conditions and sweeps."""

import itertools
import math
import os
import re
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from evolution.config import Config
from evolution.study.store.names import as_on_disk, check_name
from evolution.study.store.run_settings import (
    FORMAT,
    RUN_FILE,
    STUDY_FILE,
    Condition,
    RunSettings,
    strategy_name,
)
from rc_gym.errors import InputError
from rc_gym.options import brief
from rc_gym.storage.files import Table, blaming, check_format, read_toml
from rc_gym.storage.settings import as_stored, write_table

MAX_CONDITIONS = 1000
_NEVER_SWEPT = ("from", "from_digests")
_LISTS = ("layouts", "seasons")
"""Options whose one value is a list. A sweep of them is a list of lists."""


def read_table(path: Path) -> Table:
    """A file of settings as typed, but with each `from` as a list of absolute paths."""
    table = read_toml(path)
    if not table:
        raise InputError(f"{path}: holds no settings")
    if "format" in table:
        check_format(table.pop("format"), FORMAT, path)
        table = as_stored(RunSettings, table)
    conditions = table.get("conditions", {})
    if not isinstance(conditions, dict) or not all(type(c) is dict for c in conditions.values()):
        raise InputError(f"{path}: write each condition as a table, headed [conditions.NAME]")
    with blaming(path):
        for settings in (table, *conditions.values()):
            if "from" in settings:
                settings["from"] = locate(settings["from"], path.parent)
    return dict(_beside(path, table))


def _beside(file: Path, value: Any, is_map: bool = False) -> Any:
    """Settings in which the path of each map, in a season or a sweep too, leads from `file`."""
    if isinstance(value, dict):
        return {name: _beside(file, part, name == "layouts") for name, part in value.items()}
    if _is_list(value):
        return [_beside(file, part, is_map) for part in value]
    return file.parent / value if is_map and isinstance(value, str) and "\n" not in value else value


def locate(starts: object, base: Path) -> list[str]:
    """One path or several as absolute paths."""
    paths: Any = starts if isinstance(starts, list | tuple) else [starts]
    if not all(isinstance(path, str | Path) for path in paths):
        raise InputError(f"from cannot be {starts!r:.60}: give a path or a list of paths")
    located = [str((base / Path(path).expanduser()).resolve()) for path in paths]
    for path in located:
        if os.fsencode(path).decode(errors="replace") != path:
            raise InputError(f"{path}: its name is not UTF-8, so no settings file can hold it")
    return located


def names_conditions(study: Table) -> bool:
    return bool(study.get("conditions") or "strategy" in study or _sweeps(study))


def _sweeps(settings: Table) -> Table:
    return {
        option: values
        for option, values in settings.items()
        if isinstance(values, list | tuple)
        and option not in _NEVER_SWEPT
        and (option not in _LISTS or (values and all(map(_is_list, values))))
    }


def _is_list(value: Any) -> bool:
    """Whether it is a list, and not a map that is written as its rows."""
    return isinstance(value, list | tuple) and not any(
        isinstance(row, str) and re.fullmatch(r" *[.A-Za-z]*@[.A-Za-z]* *", row) for row in value
    )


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
                name = _name(stem, point, swept, Condition(**settings | point))
            if as_on_disk(name) in taken:
                raise InputError(f"two conditions are named {name}")
            taken.add(as_on_disk(name))
            conditions[name] = settings | point
    return conditions


def _name(stem: str | None, point: Table, swept: Table, condition: Config) -> str:
    parts = [] if stem is None else [stem]
    if "strategy" in point or not (parts or point):
        parts.append(strategy_name(condition.strategy))
    for option in sorted(point.keys() - {"strategy"}):
        value = getattr(condition, option)
        if option in _LISTS:
            value = 1 + list(swept[option]).index(point[option])
        parts.append(f"{option}={brief(value)}")
    return check_name("+".join(parts))


def study_of(folder: Path) -> Path | None:
    """The study that a population's folder is part of, if any."""
    place = folder.resolve()
    is_part = place.name.isdecimal() and (place.parent.parent / STUDY_FILE).is_file()
    return place.parent.parent if is_part else None


def read_run_table(path: Path) -> Table:
    """A run's file or folder as `read_table` gives it. A study speaks for a run without a file."""
    path = path / RUN_FILE if path.is_dir() else path
    if path.name == RUN_FILE and not path.exists() and (study := study_of(path.parent)):
        name, number = path.parent.resolve().parts[-2:]
        condition = read_conditions(study / STUDY_FILE).get(name)
        if condition and int(number) in condition.indices:
            return condition.run_settings(name, int(number)).table()
    return read_table(path)


def read_run_settings(path: Path) -> RunSettings:
    table = read_run_table(path)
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
    return {option: value for option, value in table.items() if value not in ((), "", None)}


def _write(path: Path, table: Table) -> None:
    write_table(path, {"format": FORMAT} | table)
