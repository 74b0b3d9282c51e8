"""What `evolve` and `study` show while they work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from tqdm import tqdm

_LOG_SECONDS = 30


class Display:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet

    def say(self, line: str) -> None:
        if not self._quiet:
            print(line, flush=True)

    def note(self, line: str) -> None:
        """A line beside the output, which may come while the bar is up."""
        if not self._quiet:
            tqdm.write(line, file=sys.stderr)

    @contextmanager
    def bar(self, total: int, done: int) -> Iterator["tqdm[NoReturn]"]:
        """A bar that counts tournaments. In a log file it is drawn seldom."""
        try:
            with tqdm(
                total=total,
                initial=done,
                unit="",
                unit_scale=True,
                smoothing=0.05,
                miniters=0,
                mininterval=0.1 if sys.stderr.isatty() else _LOG_SECONDS,
                dynamic_ncols=True,
                disable=self._quiet,
            ) as bar:
                yield bar
        except (KeyboardInterrupt, SystemExit):
            self.note("Stopped. The same command resumes from here.")
            raise
