"""However work is stopped, killed, extended and called back, it ends as if it was left alone."""

import dataclasses
import errno
import functools
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from study_tools import results

from evolution import evolve, gather, read_study, run_study
from evolution.study import evolving
from evolution.study.run import estimating, scoring, slices
from evolution.study.store.saved import tournaments_saved
from rc_gym.errors import InputError

# Map 1 is so small that it is soon achieved, which adds a file.
SETTINGS = {"population_size": 8, "record_interval": 2, "quiet": True}
SETTINGS |= {"layouts": [["RRR", "R@R", "RR."]], "steps": 3, "strategy": "none"}
GOALS = st.sampled_from([3, 10, 17, 24, 41])


def start(kind, out, goal, **pace):
    if kind == "run":
        return evolve(out, tournaments=goal, **SETTINGS, **pace)
    return run_study(out, tournaments=goal, populations=2, workers=1, **SETTINGS, **pace)


class Killed(BaseException):
    pass


class Folder(RuleBasedStateMachine):
    def __init__(self, kind, unbroken):
        super().__init__()
        self.kind, self.unbroken, self.scratch = kind, unbroken, TemporaryDirectory()
        self.out, self.finished = Path(self.scratch.name, "out"), 0

    def reached(self):
        return max(map(tournaments_saved, [self.out, *self.out.glob("*/0*")]))

    def go(self, goal, **pace):
        if goal >= self.reached():
            start(self.kind, self.out, goal, **pace)
            assert results(self.out) == self.unbroken(goal)
            return
        before = results(self.out)
        with pytest.raises(InputError, match=f"tournaments is {self.reached()}, not {goal}"):
            start(self.kind, self.out, goal)
        assert results(self.out) == before

    @rule(goal=GOALS)
    def finish(self, goal):
        self.go(goal)

    @rule(
        goal=GOALS,
        write=st.integers(1, 25),
        error=st.sampled_from([Killed(), KeyboardInterrupt(), OSError(errno.ENOSPC, "full")]),
        checkpoints=st.booleans(),
    )
    def cut(self, goal, write, error, checkpoints):
        """Fail at some write. A kill leaves the disk as it was at that moment."""
        self.unbroken(goal)
        frozen, writes = self.out.with_name("frozen"), iter(range(1, 10**6))

        def fsync(_):
            if next(writes) == write:
                if isinstance(error, Killed):
                    shutil.copytree(self.out, frozen)
                raise error

        with mock.patch.object(os, "fsync", fsync), suppress(type(error)):
            self.go(goal, checkpoint_seconds=1e-9 if checkpoints else 3600)
        if frozen.exists():
            shutil.rmtree(self.out)
            frozen.rename(self.out)

    @invariant()
    def results_stay_reportable(self):
        if list(self.out.glob("*.toml")):
            study = read_study(self.out)
            assert not gather(study)[1]
            assert len(study.summary) >= self.finished
            self.finished = len(study.summary)

    def teardown(self):
        with self.scratch:
            self.go(max(self.reached(), 3))


@pytest.mark.parametrize("kind", ["run", "study"])
def test_any_order_ends_with_the_bytes_of_an_unbroken_run(tmp_path, kind):
    @functools.cache
    def unbroken(goal):
        return results(start(kind, tmp_path / str(goal), goal))

    def one_tournament(job):
        """So that the order of writes does not depend on the clock."""
        return slices.advance(dataclasses.replace(job, seconds=0))

    with ExitStack() as stack:
        for owner, name, value in [
            (evolving, "_draw", lambda folder: None),
            (evolving, "warm_up", lambda say: None),
            (estimating, "_TRIAL_SECONDS", 0),
            (scoring, "POPULATION_PLAYS", 4),
            (scoring, "CHAMPION_COURSES", 4),
            (os, "fsync", lambda _: None),
        ]:
            stack.enter_context(mock.patch.object(owner, name, value))
        assert any("achieved-map-1" in name for name in unbroken(41))
        stack.enter_context(mock.patch("evolution.study.run.driver.advance", one_tournament))
        stack.enter_context(mock.patch("evolution.study.studying.warm_up"))
        run_state_machine_as_test(
            seed(1)(lambda: Folder(kind, unbroken)),
            settings=settings(
                max_examples=15,
                stateful_step_count=6,
                deadline=None,
                database=None,
                suppress_health_check=list(HealthCheck),
            ),
        )
