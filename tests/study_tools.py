"""Small studies, real `rcplus` processes, and what they leave on disk."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

SMALL = {"population_size": 20, "record_interval": 50, "steps": 40}
TINY = SMALL | {"tournaments": 1000, "quiet": True}
RCPLUS = [sys.executable, "-m", "rcplus"]
RULE = """
from evolution.teacher_rules import random_below

def choose_teacher(birth):
    return birth.mate if random_below(birth, 2) else birth.winner
"""
_PATIENCE_SECONDS = 240  # enough to compile the kernels on a busy machine


def flags(**settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def results(folder):
    """Every file that must not depend on how the work was done."""
    files = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if path.name != "timings.csv" and path.suffix not in (".png", ".gif")
    }


@contextmanager
def started(*command, **options):
    """A process in a group of its own, which does not outlast the block."""
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background would otherwise pass on its deafness to Ctrl-C.
        preexec_fn=lambda: [
            signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)
        ],
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def errors_at_exit(process):
    """Its error output, which ends only when every process that it started has ended too."""
    return process.communicate(timeout=_PATIENCE_SECONDS)[1]


def wait_until(condition, process):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert process.poll() is None, errors_at_exit(process)
        assert time.monotonic() < deadline
        time.sleep(0.01)
