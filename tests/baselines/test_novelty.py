"""The novelty bonus against a count kept in plain Python."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from rc_gym.baselines.experts import RaftExpert
from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.task import Task


@pytest.mark.parametrize("of", ["inputs", "position"])
def test_a_find_pays_once_a_map_and_less_each_time(of):
    expert = RaftExpert()
    act = expert.policy(Task(), 0)
    single = gym.make("RCPlus-v0", observation=expert.observation)
    vector = VectorNoveltyBonus(gym.make_vec("RCPlus-v0", 1), 0.5, of)
    observation, _ = single.reset(seed=3)
    vector.reset(seed=3)
    counts, met = Counter(), set()
    for _ in range(600):
        action = act(observation[None])
        observation, expected, over, _, info = single.step(action[0])
        key = (info["map"], info["situation"]) if of == "inputs" else info["position"]
        if key not in met:
            met.add(key)
            counts[key] += 1
            expected += 0.5 / counts[key] ** 0.5
        assert vector.step(action)[1][0] == pytest.approx(expected)
        if "outcome" in info:
            met.clear()
        if over:
            observation, _ = single.reset()
            assert vector.step(np.array([0]))[1][0] == 0
    assert sorted(vector.counts[vector.counts > 0]) == sorted(counts.values())
    assert max(counts.values()) > 1
