import copy
import functools
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from animats import RAFT_BUILDER

from evolution import Animat
from rc_gym.agent import Agent
from rc_gym.baselines.experts import BridgeExpert, RaftExpert, RandomAgent
from rc_gym.errors import InputError
from rc_gym.kernels.world.rules import OUTCOMES
from rc_gym.task import Task

COURSES = np.arange(10_000, dtype=np.uint64)


@pytest.mark.parametrize(
    ("expert", "wins", "share"),
    [(RaftExpert, ["resource"] + ["raft"] * 4, 0.999), (BridgeExpert, ["resource"] * 4, 0.995)],
)
def test_an_expert_completes_nearly_every_course(expert, wins, share):
    won = [
        expert().play_map(Task(), map_number, COURSES).outcomes == OUTCOMES.index(win)
        for map_number, win in enumerate(wins, 1)
    ]
    assert np.all(won, axis=0).mean() >= share


@pytest.mark.parametrize(
    ("expert", "rows", "outcome"),
    [
        (RaftExpert, ["@.W.R", "A.W..", "B.W.."], "raft"),
        (RaftExpert, ["@.W.R", "A.W..", "S.W.B"], "raft"),
        (RaftExpert, ["@.W.R", "A.W..", "S.W.."], "resource"),
        (RaftExpert, ["@T..R", "TT.AW", "...BW"], "timeout"),
        (BridgeExpert, ["@.WWW.R", "..WWW..", "S..W..."], "resource"),
        (BridgeExpert, ["@.WT..R", "..WT...", "..WT...", "S.W...."], "resource"),
        (BridgeExpert, ["@SWS.W.R", "..W..W..", "..W..W.."], "resource"),
        (BridgeExpert, ["@SWW.R", "A.WW..", "B.WW.."], "timeout"),
        (BridgeExpert, ["@S.", ".W.", "..."], "timeout"),
    ],
)
def test_experts_on_awkward_maps(expert, rows, outcome):
    env = gym.make("RCPlus-v0", layout=rows, observation="grid")
    policy = expert().policy(Task(), 0)
    grid, info = env.reset()
    while "outcome" not in info:
        grid, *_, info = env.step(policy(grid[None])[0])
    assert info["outcome"] == outcome


def test_an_expert_names_the_observation_that_it_needs():
    with pytest.raises(InputError, match="grid"):
        RaftExpert().policy(Task(), 0)(gym.make_vec("RCPlus-v0", 2).reset()[0])


@pytest.mark.parametrize("scale", [0, 255])
def test_an_expert_refuses_a_grid_without_a_plain_position(scale):
    grids = gym.make_vec("RCPlus-v0", 2, observation="grid").reset(seed=0)[0]
    grids[1] *= scale
    with pytest.raises(InputError, match="one position"):
        RaftExpert().policy(Task(), 0)(grids)


class SeatedAnimat(Agent):
    env_id = "RCPlus-Animat-v0"

    def policy(self, task, seed):
        return lambda inputs: Animat(RAFT_BUILDER).outputs(inputs) + 1


@pytest.mark.parametrize(
    ("agent", "count"), [(Animat(RAFT_BUILDER), 5), (SeatedAnimat(), 600), (SeatedAnimat(), 0)]
)
def test_rollouts_equal_the_compiled_play_of_an_animat(agent, count):
    task, courses = Task(traps=30, steps=30), COURSES[:count] * 7
    plays = Agent.play_map(agent, task, 3, courses)
    expected = Animat(RAFT_BUILDER).play_map(task, 3, courses)
    assert np.array_equal(plays.outcomes, expected.outcomes)
    assert np.array_equal(plays.steps, expected.steps)
    assert np.array_equal(plays.visits, expected.visits)


def test_the_random_agent_repeats_itself_and_seldom_wins():
    first, second = (RandomAgent().play_map(Task(), 1, COURSES[:500]) for _ in range(2))
    assert np.array_equal(first.visits, second.visits)
    assert (first.outcomes == OUTCOMES.index("resource")).mean() < 0.02


def test_threads_that_share_a_policy_each_get_their_own_actions():
    def play(policy, count):
        envs = gym.make_vec("RCPlus-v0", count, observation="grid")
        observations, taken = envs.reset(seed=count)[0], []
        for _ in range(60):
            taken.append(policy(observations))
            observations = envs.step(taken[-1])[0]
        return np.array(taken).tolist()

    counts, shared = (16, 64, 64, 128), RaftExpert().policy(Task(), 0)
    alone = [play(copy.deepcopy(shared), count) for count in counts]
    with ThreadPoolExecutor(len(counts)) as threads:
        assert list(threads.map(functools.partial(play, shared), counts)) == alone
