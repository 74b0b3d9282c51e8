import _thread
import threading

import gymnasium as gym
import numpy as np
import pytest
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER, evolved

from evolution import Animat, Config, score, scoring
from rc_gym import InputError, Task, evaluate

RANDOM = np.random.default_rng(0).uniform(-1, 1, (30, 308))
MIXED = np.vstack([FORAGER, BRIDGE_BUILDER, RAFT_BUILDER, evolved()[:6], RANDOM])


@pytest.mark.parametrize(
    "task", [Task(), Task(size=30, put_down="water"), Task(layouts=[["@SWR", "ABW.", "..W."]] * 2)]
)
def test_it_equals_evaluate(task):
    whole = score(MIXED, 6, task, first_course=9, every_map=True)
    for row, weights in enumerate(MIXED):
        played = evaluate(Animat(weights), 6, task, first_course=9)
        for name in "maps_completed", "outcomes", "steps", "won":
            assert np.array_equal(getattr(whole, name)[row], getattr(played, name))
    short = score(MIXED, 6, task, first_course=9)
    reached = np.arange(task.map_count) <= whole.maps_completed[..., None]
    assert np.array_equal(short.maps_completed, whole.maps_completed)
    assert np.array_equal(short.steps, whole.steps * reached)
    assert np.array_equal(short.at_end(short.outcomes) > 2, short.maps_completed < task.map_count)


def test_a_config_gives_its_network():
    config = Config(hidden=7, biases=True, stuck="roam", iota=1, traps=2)
    weights = np.random.default_rng(1).uniform(-1, 1, (20, config.weight_count))
    steps = [evaluate(Animat.under(config, row), 3).steps for row in weights]
    assert np.array_equal(score(weights, 3, config, every_map=True).steps, steps)


def test_the_descriptors_are_what_the_env_shows():
    scores = score(MIXED, 1, every_map=True)
    env = gym.make("RCPlus-v0", observation="grid", maps=[3])
    for row, animat in enumerate(map(Animat, MIXED)):
        planes, over, hands = env.reset(options={"course": 0})[0], False, [[0, 0, 0]]
        while not over:
            planes, _, ended, cut, _ = env.step(animat.act(planes))
            over = ended or cut
            hands.append(planes[7:10, 0, 0].tolist())
        changes = np.diff(hands, axis=0)
        assert scores.positions[row, 0, 2].tolist() == np.argwhere(planes[6])[0, ::-1].tolist()
        assert scores.picked_up[row, 0, 2].tolist() == (changes > 0).any(axis=0).tolist()
        assert scores.put_down[row, 0, 2].tolist() == (changes < 0).any(axis=0).tolist()
    assert scores.put_down[1:3, 0, 2].tolist() == [[True, False, False], [False, True, True]]


@pytest.mark.parametrize(("animats", "courses"), [(39, 50), (2, 1200)])
def test_threads_and_the_array_s_layout_change_nothing(animats, courses):
    one = score(MIXED[:animats], courses)
    many = score(np.asfortranarray(MIXED[:animats], np.float32), courses, workers=3)
    assert np.array_equal(one.plays, many.plays)
    assert np.array_equal(one.maps_completed[1], evaluate(Animat(MIXED[1]), courses).maps_completed)
    assert score(np.empty((0, 308)), workers=-1).maps_completed.shape == (0, 10)


def test_ctrl_c_stops_every_thread(monkeypatch):
    calls, kernel, threads = [], scoring.score_animats, threading.active_count()

    def counted(*arguments):
        calls.append(kernel(*arguments))
        if len(calls) == 3:
            _thread.interrupt_main()

    monkeypatch.setattr(scoring, "score_animats", counted)
    with pytest.raises(KeyboardInterrupt):
        score(np.tile(RAFT_BUILDER, (1000, 1)), 1000, workers=2)
    assert len(calls) < 100  # of 2,000
    assert threading.active_count() <= threads


@pytest.mark.parametrize(
    ("weights", "options", "cause"),
    [
        (FORAGER, {}, r"shape \(animats, 308\), not \(308,\)"),
        ([FORAGER, FORAGER[1:]], {}, "equal length"),
        ([["1"] * 308], {}, "array of numbers"),
        ([FORAGER, FORAGER * np.nan], {}, "row 1 must lie between"),
        ([*RANDOM, FORAGER - np.inf], {"courses": 500, "workers": 4}, "row 30 must lie between"),
        (np.full((1, 308), 1e39), {}, "row 0 must lie between"),
        (RANDOM, {"courses": 1_000_000}, "above the limit of 10,000,000"),
        (RANDOM, {"courses": 0}, "courses cannot be 0"),
        (RANDOM, {"workers": 0}, "workers cannot be 0"),
        (RANDOM, {"task": "RCPlus-v0"}, "must be a Task"),
        (RANDOM, {"hidden": 5}, r"\(animats, 385\)"),
    ],
)
def test_bad_input_is_named(weights, options, cause):
    with pytest.raises(InputError, match=cause):
        score(weights, **options)
