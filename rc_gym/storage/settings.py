"""Settings as work stores them, and the refusal to go on under others."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import tomli_w
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.options import Options
from rc_gym.storage.files import DamagedError, Table, blaming, replacing

Settings = TypeVar("Settings", bound=Options)


def as_stored(kind: type[Options], table: Table) -> Table:
    """A stored table in full. Every reading of stored settings goes through here.

    A setting that it lacks came after it was written, and so gets the first release's behaviour
    whatever today's default is. Each class lists those of its own in `FIRST_RELEASE`.
    """
    for base in kind.__mro__:
        table = vars(base).get("FIRST_RELEASE", {}) | table
    return table


def write_table(path: Path, table: Table, comment: str = "") -> None:
    with replacing(path) as file:
        file.writelines(f"# {line}\n".encode() for line in comment.splitlines())
        tomli_w.dump(table, file)


def pack(settings: Options, exclude: set[str]) -> NDArray[np.bytes_]:
    """Settings as an array for a checkpoint, where no editor reaches them."""
    return np.array(json.dumps(settings.model_dump(exclude=exclude)).encode())


def unpack(kind: type[Settings], packed: NDArray[Any], path: Path) -> Settings:
    try:
        table = dict(json.loads(packed.item()))
    except (ValueError, TypeError, RecursionError):
        raise DamagedError(f"{path}: damaged, since its settings cannot be read") from None
    with blaming(path):
        return kind(**as_stored(kind, table))


def difference(held: Options, asked: Options, ignore: Collection[str] = ()) -> str | None:
    """Name the first setting that differs, by its field's `title` if it has one.

    A `model` that is empty is not known, and so differs from none.
    """
    for name, field in type(held).model_fields.items():
        ours = getattr(held, name)
        theirs = getattr(asked, name, ours)
        if ours != theirs and name not in ignore and (name != "model" or (ours and theirs)):
            if field.title or isinstance(ours, tuple):
                return f"{field.title or f'the setting {name}'} differs"
            return f"{name} is {ours}, not {theirs}"
    return None


def check_same(place: object, held: Options, asked: Options, ignore: Collection[str] = ()) -> None:
    """Refuse to go on with the work at `place` under other settings."""
    if found := difference(held, asked, ignore):
        raise InputError(
            f"{place} was made under other settings: {found}; keep them, or choose another --out"
        )


def check_goal(place: object, name: str, goal: int, reached: int) -> None:
    """Work takes any goal that it has not passed, whatever goal it had before."""
    if goal < reached:
        raise InputError(
            f"{place} has come too far: {name} is {reached}, not {goal}; "
            "ask for that or more, or choose another --out"
        )


def check_model(place: object, held: str, today: str) -> None:
    """Refuse to add the work of one model to that of another. Both are fingerprints."""
    if held != today:
        raise InputError(
            f"{place} was made by another model: its fingerprint is {held}, not {today}; "
            "undo the edit to the code or to the stored settings, or choose another --out"
        )
