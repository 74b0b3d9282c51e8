import itertools

import pandas as pd
import pytest
from animats import BRIDGE_BUILDER, FORAGER
from rcplus import scoreboard as command
from threadpoolctl import threadpool_limits

from evolution import Animat, load_agent
from evolution.scoreboard import referee
from evolution.scoreboard.methods import METHODS, race
from evolution.scoreboard.running import Board, run_scoreboard
from evolution.scoreboard.tables import Entry, as_frame, summarise
from rc_gym import InputError, Task, evaluate


def test_checking_is_not_charged_and_the_judge_s_courses_pick_nobody(monkeypatch):
    clock, plays, mean_maps = [0.0], [], referee.mean_maps

    def slow(agent, courses, task, first_course=0):
        clock[0] += 1000
        plays.append((agent, first_course))
        return mean_maps(agent, courses, task, first_course)

    monkeypatch.setattr(referee.time, "thread_time", lambda: clock[0])
    monkeypatch.setattr(referee, "mean_maps", slow)
    raft, weak = load_agent("raft"), [Animat(FORAGER), Animat(BRIDGE_BUILDER)]
    judge = referee.Referee(Task(), seconds=10)
    for nth in itertools.count(1):
        clock[0] += 1
        if not judge.goes_on(nth * 10**6, lambda nth=nth: weak + [raft] * (nth >= 3)):
            break
    assert judge.result == (True, 3 * 10**6, 3, evaluate(raft, 500).maps_completed.mean())
    assert [agent for agent, first in plays if first < 2**39] == [raft]

    judge = referee.Referee(Task(), seconds=2)
    clock[0] += 2
    assert not judge.goes_on(7, lambda: weak)
    assert judge.result == (False, 7, 2, evaluate(weak[1], 500).maps_completed.mean())


@pytest.mark.parametrize("method", METHODS)
def test_each_method_runs_to_the_end_of_its_budget(method):
    with threadpool_limits(1):  # as in a worker
        result = race(method, Task(steps=10), seed=1, seconds=0.05)
    assert (result.reached, result.maps_completed) == (False, 0)  # the resource is 19 steps away
    assert result.steps > 1000
    assert result.cpu_seconds > 0


def test_runs_that_never_arrive_count_as_such():
    arrivals = {"none": [True, False, False], "random": [False, True, True, False]}
    runs = {
        Entry("RCPlus-v0", method, seed): referee.Result(reached, 10 * seed, seed, 4 + reached)
        for method, each in arrivals.items()
        for seed, reached in enumerate(each, 1)
    }
    summary = summarise(as_frame(runs)).set_index("method")
    assert summary.loc["none", ["steps", "cpu_seconds"]].isna().all()
    assert summary.loc["random"].tolist() == ["RCPlus-v0", 4, 2, 30, 3, 4.5]


def test_the_default_budget_is_the_stated_one():
    assert (len(Board().entries), Board().seconds) == (4 * (4 * 10 + 2 * 3), 60)


def test_it_keeps_its_runs_and_adds_only_what_is_missing(tmp_path, capsys):
    out = ["--out", str(tmp_path), "--workers", "1"]
    command.main([*out, "--seconds=0.05", "--seeds=1", "--envs=RCPlus-v0", "--methods=random"])
    runs = tmp_path / "runs.csv"
    first = pd.read_csv(runs).assign(steps=12345)
    first.to_csv(runs, index=False, lineterminator="\r\n", encoding="utf-8-sig")
    command.main([*out, "--seeds=2"])
    assert "1 runs to do" in capsys.readouterr().out
    assert pd.read_csv(runs)["seed"].tolist() == [1, 2]
    assert pd.read_csv(runs)["steps"][0] == 12345
    assert pd.read_csv(tmp_path / "summary.csv")["runs"].tolist() == [2]
    assert (tmp_path / "scoreboard.png").read_bytes().startswith(b"\x89PNG")

    with pytest.raises(InputError, match=r"seconds is 0\.05, not 1"):
        run_scoreboard(tmp_path, seconds=1)
    with pytest.raises(InputError, match="methods cannot hold 'dqn'"):
        run_scoreboard(tmp_path, methods=["dqn"])
    runs.write_text(runs.read_text() + runs.read_text().splitlines()[1])
    with pytest.raises(InputError, match="line 4: this run has a row already"):
        run_scoreboard(tmp_path)
