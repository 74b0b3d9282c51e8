"""Reading the files that users type, and writing files so that a crash loses nothing."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rc_gym.errors import InputError
from rc_gym.storage.held_files import once_free

MAX_TEXT_BYTES = 1 << 20
PARTIAL = ".partial"

Table = dict[str, Any]


class DamagedError(InputError):
    """A stored file that is not what was written."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Say where bad input came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def check_format(found: object, known: int, path: Path) -> None:
    if found != known:
        raise InputError(
            f"{path}: has format {found!r:.20}, but this rc-gym reads format {known}; "
            "a newer format needs a newer rc-gym"
        )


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


def read_toml(path: str | Path) -> Table:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


@contextmanager
def replacing(path: str | Path) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` once it is whole and on the disk."""
    partial = Path(f"{path}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        once_free(Path(path), lambda: partial.replace(path))
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)
