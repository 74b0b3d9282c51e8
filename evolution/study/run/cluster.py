"""Workers on a Dask cluster. States travel with the jobs, so they need not see the study."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from distributed import Client, Security
from distributed.comm import get_address_host_port

from evolution.study.run.workers import Job, Result, Workers
from rc_gym.errors import InputError

_RECOUNT_SECONDS = 1


def _connect(address: str) -> Client:
    try:
        # Both are checked first, since a client that fails on either hangs on exit.
        get_address_host_port(address)
        if address.startswith("tls:") and not Security().tls_ca_file:
            raise ValueError("Dask's configuration names no TLS certificates")
        return Client(address, set_as_default=False)
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"scheduler cannot be {address!r:.60}: {error}") from None


class Cluster(Workers):
    def __init__(self, scheduler: str | Client) -> None:
        self._owns_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if isinstance(scheduler, str) else scheduler
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._next_count = 0, time.monotonic()

    def count(self) -> int:
        # On a queue, workers come and go.
        if time.monotonic() >= self._next_count:
            self._check_connection()
            self._threads = sum(self._client.nthreads().values())
            self._next_count = time.monotonic() + _RECOUNT_SECONDS
        return self._threads

    def submit(self, work: Callable[[Job], Result], job: Job) -> Future[Result]:
        self._check_connection()
        future: Future[Result] = self._executor.submit(work, job)
        return future

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise ConnectionError("the connection to the scheduler is lost")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        if self._owns_client:
            self._client.close()
