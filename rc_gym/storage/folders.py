"""A folder holds one piece of work, and one process at a time does it."""

import errno
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from rc_gym.errors import InputError
from rc_gym.storage.files import PARTIAL, Table, check_format, read_toml

_LEFT_BY_DESKTOPS = ("Thumbs.db", "desktop.ini")
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]


@dataclass(frozen=True)
class Work:
    """One kind of work. The first file that it writes to a folder marks the folder as its own."""

    file: str
    format: int
    """The version of the folder, which that file holds under the key `format`."""
    parse: Callable[[Path], Table] = read_toml

    def read(self, folder: Path) -> Table:
        """What the folder's first file holds, but for its format."""
        table = self.parse(folder / self.file)
        check_format(table.pop("format", None), self.format, folder / self.file)
        return table

    def holds(self, folder: Path) -> bool:
        """Whether the folder holds work of this kind. If it holds any other, it is refused."""
        if (folder / self.file).is_file() and "format" in self.parse(folder / self.file):
            return True
        if folder.is_file():
            raise InputError(f"{folder} is a file that holds other work; choose another --out")
        for path in sorted(folder.glob("[!.]*")):
            if path.name not in (self.file + PARTIAL, *_LEFT_BY_DESKTOPS):
                raise InputError(f"{folder} holds other work ({path.name}); choose another --out")
        return False


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Work in a folder, alone. Check all input first, so that bad input leaves no folder behind.

    Meanwhile SIGTERM and SIGHUP raise `SystemExit`, so that the work can save on its way out.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _stops_as_exits(), _locking(folder):
            clear_partials(folder)
            yield
    except OSError as error:
        cause = f"{error.strerror or error}; once that is mended, the same command resumes"
        raise OSError(error.errno, cause, str(error.filename or folder)) from error


def clear_partials(folder: Path) -> None:
    """Remove the files that a killed process was writing."""
    for path in filter(Path.is_file, folder.glob(f"*{PARTIAL}")):
        path.unlink()


@contextmanager
def _locking(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        advice = ""
        try:
            try:
                # The system frees this lock however the process ends.
                lock = FileLock(folder / ".lock", blocking=False, fallback_to_soft=False)
                stack.enter_context(lock)
            except OSError as error:
                if error.errno not in _NO_LOCKS:
                    raise
                # Some network disks have no locks. There, a file's existence is the lock.
                advice = f"; if that has ended, delete {folder / '.claimed'}"
                stack.enter_context(SoftFileLock(folder / ".claimed", blocking=False))
        except Timeout:
            raise InputError(f"{folder} is in use by another process{advice}") from None
        yield


@contextmanager
def _stops_as_exits() -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    ours = [stop for stop in _STOPS if in_main_thread and signal.getsignal(stop) == signal.SIG_DFL]

    def handle(handler: signal.Handlers | Callable[[int, object], None]) -> None:
        for stop in ours:
            signal.signal(stop, handler)

    def leave(number: int, _: object) -> None:
        handle(signal.SIG_IGN)  # a closing terminal hangs up twice, which would cut the saving
        sys.exit(128 + number)

    handle(leave)
    try:
        yield
    finally:
        handle(signal.SIG_DFL)
