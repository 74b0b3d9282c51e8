"""Real processes, really killed. However the work is done, it leaves the same bytes."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from study_tools import RCPLUS, RULE, SMALL, errors_at_exit, flags, results, started, wait_until

from evolution import Population
from evolution.study import evolve, load_population, run_study
from evolution.study.reading import read_study
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError

SETTINGS = SMALL | {"populations": 2, "tournaments": 8000, "record_interval": 500}
STRATEGIES = ["noise-only", "fittest"]
OFTEN = "--checkpoint-seconds=0.03"

# Dask finds its own address by opening a socket toward a public one, unless this is replaced.
DASK = """
import asyncio, sys
import distributed.utils
distributed.utils._get_ip = lambda *args, **keywords: "127.0.0.1"
LOCAL = dict(host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0")

async def serve(make):
    async with make() as server:
        print(server.address, flush=True)
        await server.finished()
"""
SCHEDULER = DASK + "asyncio.run(serve(lambda: distributed.Scheduler(port=0, **LOCAL)))"
WORKER = DASK + "asyncio.run(serve(lambda: distributed.Worker(sys.argv[1], nthreads=1, **LOCAL)))"
DRIVER = DASK + "from rcplus.__main__ import main; main()"


def study_words(out, strategies=STRATEGIES):
    return ["study", "--strategies", *strategies, *flags(out=out, **SETTINGS)]


def checkpoints(folder):
    return len(list(folder.glob("*/*/checkpoint.npz")))


def workers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "--process-name" in child.cmdline()]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """What one worker gives, undisturbed."""
    out = tmp_path_factory.mktemp("one")
    return results(run_study(out, strategies=STRATEGIES, workers=1, quiet=True, **SETTINGS))


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.kill, signal.SIGTERM, 143),
        (os.killpg, signal.SIGHUP, 129),
        (os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
    ids=["Ctrl-C", "SIGTERM", "SIGHUP", "kill -9"],
)
def test_a_killed_study_leaves_no_worker_and_goes_on(expected, tmp_path, send, number, status):
    with started(*RCPLUS, *study_words(tmp_path), "--workers=2", OFTEN) as driver:
        wait_until(lambda: checkpoints(tmp_path) >= 2, driver)
        assert len(workers_of(driver)) == 2
        send(driver.pid, number)
        errors = errors_at_exit(driver)
    assert "Traceback" not in errors
    assert "Warning" not in errors
    assert driver.returncode == status
    assert not read_study(tmp_path).complete
    assert results(run_study(tmp_path, workers=1, quiet=True)) == expected


def test_two_workers_give_the_same_though_one_dies(expected, tmp_path):
    with started(*RCPLUS, *study_words(tmp_path), "--workers=2", OFTEN) as driver:
        wait_until(lambda: checkpoints(tmp_path) >= 2, driver)
        workers_of(driver)[0].kill()
        errors = errors_at_exit(driver)
    assert driver.returncode == 0, errors
    assert results(tmp_path) == expected


def test_a_full_disk_is_one_line_and_loses_nothing(expected, tmp_path):
    run_study(
        tmp_path, strategies=STRATEGIES, workers=1, quiet=True, **SETTINGS | {"tournaments": 700}
    )
    saved = (tmp_path / "noise-only/0000/checkpoint.npz").read_bytes()
    failed = subprocess.run(
        [*RCPLUS, *study_words(tmp_path), "--workers=1", "--quiet", OFTEN],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) // 2,) * 2),
    )
    (line,) = failed.stderr.splitlines()
    assert failed.returncode == 1
    assert "the same command resumes" in line
    assert (tmp_path / "noise-only/0000/checkpoint.npz").read_bytes() == saved
    assert results(run_study(tmp_path, workers=1, quiet=True)) == expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_evolve_keeps_others_out_and_saves_when_it_is_stopped(tmp_path, number):
    endless = flags(out=tmp_path, tournaments=10**9, checkpoint_seconds=3600, **SMALL)
    history = tmp_path / "history.csv"
    with started(*RCPLUS, "evolve", *endless) as process:
        wait_until(lambda: history.exists() and history.stat().st_size > 1000, process)
        with pytest.raises(InputError, match="in use by another process"):
            evolve(tmp_path)
        size = history.stat().st_size
        wait_until(lambda: history.stat().st_size > size, process)
        assert not (tmp_path / "checkpoint.npz").exists()
        process.send_signal(number)
        assert "The same command resumes" in errors_at_exit(process)
    stopped = load_population(tmp_path)
    straight = Population(stopped.config)
    straight.run(stopped.tournaments)
    assert stopped.tournaments > 0
    assert np.array_equal(stopped.phenotypes, straight.phenotypes)


def test_evolve_goes_on_after_kill_9(tmp_path):
    settings = SMALL | {"tournaments": 60_000, "record_interval": 500}
    command = [*RCPLUS, "evolve", *flags(out=tmp_path / "a", **settings), OFTEN]
    with started(*command) as process:
        wait_until((tmp_path / "a/checkpoint.npz").exists, process)
    assert not (tmp_path / "a/summary.csv").exists()
    with (tmp_path / "a/history.csv").open("a") as file:
        file.write("half a li")
    evolve(tmp_path / "a", quiet=True)
    assert results(tmp_path / "a") == results(evolve(tmp_path / "b", quiet=True, **settings))


def test_dask_gives_the_same_with_a_teacher_rule_though_a_worker_dies(tmp_path):
    strategies, rule = ["noise-only", "custom:0.5,oldest:0.5"], TeacherRule(RULE, name="rule")
    local = run_study(
        tmp_path / "local",
        strategies=strategies,
        teacher_rule=rule,
        workers=1,
        quiet=True,
        **SETTINGS,
    )
    (tmp_path / "rule.py").write_text(RULE)
    out, elsewhere = tmp_path / "dask", tmp_path / "elsewhere"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def start(*words, cwd=elsewhere):
            return stack.enter_context(started(sys.executable, "-c", *words, cwd=cwd))

        address = start(SCHEDULER).stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        doomed = start(WORKER, address)
        words = [*study_words("dask", strategies), "--teacher-rule=rule.py", OFTEN]
        driver = start(DRIVER, *words, "--scheduler", address, cwd=tmp_path)
        wait_until(lambda: checkpoints(out), driver)
        doomed.kill()
        assert not read_study(out).complete
        start(WORKER, address)
        start(WORKER, address)
        errors = errors_at_exit(driver)
    assert driver.returncode == 0, errors
    assert results(out) == results(local)
    assert not list(elsewhere.iterdir())


def test_a_rule_that_fails_in_a_worker_stops_only_its_own_populations(tmp_path):
    """The script also has no `if __name__ == "__main__"`, which workers must not mind."""
    (tmp_path / "script.py").write_text(f"""
import os
from evolution.study import run_study
from evolution.teacher_rules import TeacherRule

source = f'''
import os
TEACHER = 0 if os.getpid() == {{os.getpid()}} else -1
def choose_teacher(birth):
    return TEACHER
'''
settings = dict(strategies=["custom", "none"], populations=1, tournaments=100, **{SMALL})
run_study("s", teacher_rule=TeacherRule(source), workers=2, **settings)
""")
    with started(sys.executable, "script.py", cwd=tmp_path) as script:
        errors = errors_at_exit(script)
    assert "custom/0000: the teacher rule returned -1" in errors
    assert read_study(tmp_path / "s").finished == {"custom": 0, "none": 1}
