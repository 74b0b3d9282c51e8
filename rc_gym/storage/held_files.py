"""On Windows, a file that another program holds open can be neither replaced nor written."""

import errno
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_SILENT_SECONDS = 2  # a virus scanner lets go sooner
_waits = ContextVar("waits", default=True)
_held_since: dict[Path, float] = {}


class _HeldError(Exception):
    pass


def once_free(path: Path, change: Callable[[], Result]) -> Result:
    """Make a change to a file, waiting for as long as another program holds it."""
    while True:
        try:
            result = change()
        except PermissionError as error:
            if error.errno != errno.EACCES or not _is_ours_to_write(path):
                raise
        else:
            _held_since.pop(path, None)
            return result
        if time.monotonic() - _held_since.setdefault(path, time.monotonic()) > _SILENT_SECONDS:
            _held_since[path] = float("inf")  # so that this is said once
            logging.getLogger("rc_gym").warning(
                "%s is open in another program, and will be written once it is free.", path
            )
        if not _waits.get():
            raise _HeldError
        time.sleep(_POLL_SECONDS)


@contextmanager
def unless_held() -> Iterator[None]:
    """Leave the block at the first file that is held. It is for writes that will come again."""
    token = _waits.set(False)
    try:
        with suppress(_HeldError):
            yield
    finally:
        _waits.reset(token)


def _is_ours_to_write(path: Path) -> bool:
    return path.is_file() and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
