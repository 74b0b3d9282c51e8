"""Reading the files that users type, and writing files so that a crash loses nothing."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rc_gym.errors import InputError

MAX_TEXT_BYTES = 1 << 20


def read_text(path: str | Path) -> str:
    """A UTF-8 file of at most 1 MB, without its byte-order mark and with plain line ends."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: larger than the limit of 1 MB")
    return text


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


@contextmanager
def replacing(path: str | Path) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` once it is whole and on the disk."""
    partial = Path(f"{path}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
