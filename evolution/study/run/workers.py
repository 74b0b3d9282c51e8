"""Where jobs run: in this process, in local processes, or on a Dask cluster."""

import itertools
import os
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, as_completed
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection, wait
from typing import TypeVar

import loky
from loky.backend import get_context

Job = TypeVar("Job")
Result = TypeVar("Result")

# Each worker has one core.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Workers(ABC):
    @abstractmethod
    def count(self) -> int:
        """How many jobs can run at once, just now."""

    @abstractmethod
    def submit(self, work: Callable[[Job], Result], job: Job) -> Future[Result]: ...

    def close(self) -> None:  # noqa: B027
        """Give up the jobs that are running."""

    def results(
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result]]:
        """Start the jobs in order, and yield each with its result as it ends."""
        waiting, running = iter(jobs), dict[Future[Result], Job]()
        while True:
            for job in itertools.islice(waiting, self.count() - len(running)):
                running[self.submit(work, job)] = job
            if not running:
                return
            future = next(as_completed(running))
            yield running.pop(future), future.result()


class ThisProcess(Workers):
    def count(self) -> int:
        return 1

    def submit(self, work: Callable[[Job], Result], job: Job) -> Future[Result]:
        return in_background(lambda: work(job))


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
    """Not a pool, in which one death would fail every job, and so put blame on the innocent."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._processes: list[_Process] = []

    def count(self) -> int:
        return self._count

    def submit(self, work: Callable[[Job], Result], job: Job) -> Future[Result]:
        self._processes = [process for process in self._processes if process.alive]
        process = next((process for process in self._processes if not process.busy), None)
        if process is None:
            self._processes.append(process := _Process())
        process.busy = True
        return in_background(lambda: process.do(work, job))

    def close(self) -> None:
        for process in self._processes:
            process.end()


def local_workers(count: int | None) -> Workers:
    """So many processes, or one for each core. One alone is this process."""
    count = count or loky.cpu_count()
    return ThisProcess() if count == 1 else LocalProcesses(count)


class _Process:
    def __init__(self) -> None:
        self.busy = False
        self._pipe, far_end = Pipe()
        lifeline, self._held_end = Pipe(duplex=False)
        # Unlike the standard library's, loky's process does not run the user's script again.
        self._process = get_context("loky").Process(
            target=_serve, args=(far_end, lifeline), daemon=True, env=_ONE_THREAD
        )
        with _deaf_children(), far_end, lifeline:
            self._process.start()

    @property
    def alive(self) -> bool:
        return bool(self._process.is_alive())

    def do(self, work: Callable[[Job], Result], job: Job) -> Result:
        try:
            self._pipe.send((work, job))
            answer: Result | Exception = self._pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError("the worker's process died") from None
        self.busy = False
        if isinstance(answer, Exception):
            raise answer
        return answer

    def end(self) -> None:
        self._held_end.close()
        self._process.terminate()
        self._process.join()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C and a hang-up reach every process of a terminal, but none started in here."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # now, since starting it would undo the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(pipe: Connection, lifeline: Connection) -> None:
    def end_with_driver() -> None:
        # However the driver ends, the system closes its end of the lifeline.
        wait([lifeline])
        os._exit(1)

    in_background(end_with_driver)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(*pipe.recv()))


def _answer(work: Callable[[Job], Result], job: Job) -> Result | Exception:
    try:
        return work(job)
    except Exception as error:
        return error
