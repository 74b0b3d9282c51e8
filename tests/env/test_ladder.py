"""The harder ids."""

import gymnasium as gym
import numpy as np
import pytest
from animats import RAFT_BUILDER

from evolution import Animat
from rc_gym import BridgeExpert, InputError, RaftExpert, Task, evaluate, task_of

RUNGS = [f"RCPlus-Hard{size}-v0" for size in (32, 64, 128)]


@pytest.mark.parametrize("env_id", RUNGS)
def test_a_raft_completes_each_rung_and_a_bridge_does_not(env_id):
    task = task_of(env_id)
    assert (evaluate(RaftExpert(), 3, task).maps_completed == 5).all()
    assert evaluate(Animat(RAFT_BUILDER), 30, task).maps_completed.mean() > 4.5
    assert evaluate(BridgeExpert(), 1, task).maps_completed.max() < 5


@pytest.mark.parametrize("env_id", RUNGS)
def test_a_rung_is_nothing_but_its_task(env_id):
    envs = gym.make(env_id), gym.make("RCPlus-v0", **task_of(env_id).task_settings())
    assert envs[0].games.task == envs[1].games.task
    assert np.array_equal(*(env.reset(seed=0)[0] for env in envs))


def test_the_task_of_other_ids():
    assert task_of("rc_gym:RCPlus-Map2-v0") == task_of("RCPlus-Animat-v0") == Task()
    assert task_of("RC-v0") == Task(raft_parts=False)
    with pytest.raises(InputError, match=r"cannot be 'CartPole-v1'.*RCPlus-Hard32-v0"):
        task_of("CartPole-v1")
