"""Workers on a Dask cluster. States travel with the jobs, so no disk need be shared."""

import time
from concurrent.futures import Future

from distributed import Client

from evolution.study.slices import Job, Slice, advance
from evolution.study.workers import Workers
from rc_gym.errors import InputError

_RECOUNT_SECONDS = 1


class Cluster(Workers):
    def __init__(self, scheduler: str | Client) -> None:
        self._owns_client = isinstance(scheduler, str)
        try:
            self._client = (
                Client(scheduler, set_as_default=False) if isinstance(scheduler, str) else scheduler
            )
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"scheduler cannot be {scheduler!r:.60}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._next_count = 0, time.monotonic()

    def count(self) -> int:
        # On a queue, workers come and go.
        if time.monotonic() >= self._next_count:
            self._check_connection()
            self._threads = sum(self._client.nthreads().values())
            self._next_count = time.monotonic() + _RECOUNT_SECONDS
        return self._threads

    def submit(self, job: Job) -> Future[Slice]:
        self._check_connection()
        future: Future[Slice] = self._executor.submit(advance, job)
        return future

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise ConnectionError("the connection to the scheduler is lost")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        if self._owns_client:
            self._client.close()
