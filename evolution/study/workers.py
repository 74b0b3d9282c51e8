"""Where slices run: in this process, in local processes, or on a Dask cluster."""

import os
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import loky

from evolution.study.slices import Job, Slice, advance

Result = TypeVar("Result")


class Workers(ABC):
    @abstractmethod
    def count(self) -> int:
        """How many jobs can run at once, just now."""

    @abstractmethod
    def submit(self, job: Job) -> Future[Slice]: ...

    def close(self) -> None:  # noqa: B027
        """Give up the jobs that are running."""


class ThisProcess(Workers):
    def count(self) -> int:
        return 1

    def submit(self, job: Job) -> Future[Slice]:
        return in_background(lambda: advance(job))


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Work in a thread that exit does not wait for: neither a kernel nor LLVM hears Ctrl-C."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class LocalProcesses(Workers):
    """Each process is a pool of its own, since one death fails every job of a pool."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._latest_jobs: dict[Any, Future[Slice]] = {}
        self._lifeline, self._held_end = Pipe(duplex=False)

    def count(self) -> int:
        return self._count

    def submit(self, job: Job) -> Future[Slice]:
        for pool in [pool for pool, future in self._latest_jobs.items() if future.done()]:
            try:
                return self._submit_to(pool, job)
            except loky.BrokenProcessPool:
                del self._latest_jobs[pool]
        pool = loky.ProcessPoolExecutor(1, initializer=_die_with_driver, initargs=[self._lifeline])
        with _deaf_children():
            return self._submit_to(pool, job)

    def _submit_to(self, pool: Any, job: Job) -> Future[Slice]:
        self._latest_jobs[pool] = pool.submit(advance, job)
        return self._latest_jobs[pool]

    def close(self) -> None:
        for pool in self._latest_jobs:
            pool.shutdown(kill_workers=True)
        self._held_end.close()
        self._lifeline.close()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Those started in here never hear it."""
    if os.name != "posix":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _die_with_driver(lifeline: Connection) -> None:
    """However the driver ends, the system closes its end of the pipe."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
