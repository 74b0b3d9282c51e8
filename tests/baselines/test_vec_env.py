"""The native `VecEnv` against SB3's own."""

import warnings
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from rc_gym import RaftExpert, Task
from rc_gym.baselines.vec_env import RCPlusVecEnv
from rc_gym.errors import InputError
from rc_gym.wrappers import ProgressReward, VectorProgressReward

ENVS = 6
SHORT_COURSE = {"layout": ["@SW.", "ABWR", "T.W."], "steps": 12}


def random_actions(env, steps):
    env.action_space.seed(0)
    return [np.array([env.action_space.sample() for _ in range(ENVS)]) for _ in range(steps)]


@pytest.mark.parametrize(
    ("env_id", "settings", "shaped"),
    [
        ("RCPlus-v0", {}, False),
        ("RCPlus-v0", {"maps": [3, 5], "steps": 30}, True),
        ("RCPlus-v0", SHORT_COURSE | {"observation": "grid"}, False),
        ("RCPlus-Animat-v0", {"steps": 20}, False),
        ("RCPlus-v0", {"max_episode_steps": 9}, True),
    ],
)
def test_it_agrees_with_dummy_vec_env_step_for_step(env_id, settings, shaped):
    wrap = ProgressReward if shaped else lambda env: env
    dummy = DummyVecEnv([lambda: wrap(Monitor(gym.make(env_id, **settings)))] * ENVS)
    native = RCPlusVecEnv(env_id, ENVS, wrappers=[VectorProgressReward] * shaped, **settings)
    assert native.observation_space == dummy.observation_space
    assert native.action_space == dummy.action_space
    assert native.seed(7) == dummy.seed(7)
    np.testing.assert_array_equal(native.reset(), dummy.reset(), strict=True)
    episodes = 0
    for actions in random_actions(dummy, 250):
        *ours, our_infos = native.step(actions)
        *theirs, their_infos = dummy.step(actions)
        for our_array, their_array in zip(ours, theirs, strict=True):
            np.testing.assert_array_equal(our_array, their_array, strict=True)
        for info in their_infos:
            info.get("episode", {}).pop("t", None)
        np.testing.assert_equal(our_infos, their_infos)
        assert native.reset_infos == dummy.reset_infos
        episodes += ours[2].sum()
    assert episodes >= 2 * ENVS


def test_lean_infos_hold_what_a_monitor_would_give():
    lean = RCPlusVecEnv(n_envs=ENVS, full_infos=False, **SHORT_COURSE)
    monitored = VecMonitor(DummyVecEnv([lambda: gym.make("RCPlus-v0", **SHORT_COURSE)] * ENVS))
    np.testing.assert_array_equal(lean.reset(), monitored.reset())
    returns = set()
    for actions in random_actions(lean, 600):
        *ours, our_infos = lean.step(actions)
        *theirs, their_infos = monitored.step(actions)
        np.testing.assert_equal(ours, theirs)
        for our, their in zip(our_infos, their_infos, strict=True):
            expected = {
                key: their[key] for key in their.keys() & {"episode", "terminal_observation"}
            }
            if expected:
                del expected["episode"]["t"]
                returns.add(expected["episode"]["r"])
            np.testing.assert_equal(our, expected)
    assert returns == {0, 1}


def test_options_choose_the_courses_of_the_next_reset_only():
    envs = RCPlusVecEnv(n_envs=2), DummyVecEnv([partial(gym.make, "RCPlus-v0")] * 2)
    for env in envs:
        env.seed(1)
        env.set_options([{"course": 5}, {"course": 9}])
    for _ in range(2):
        np.testing.assert_array_equal(*(env.reset() for env in envs))
    envs[0].set_options([{"course": 5}, {}])
    with pytest.raises(InputError, match="every env"):
        envs[0].reset()


def test_attributes_and_methods_are_each_envs_own():
    env = RCPlusVecEnv(n_envs=2, render_mode="rgb_array")
    env.reset()
    assert env.render().ndim == 3
    env.set_options([{"course": 5}, {"course": 9}])
    env.reset()
    assert env.get_attr("course") == [5, 9]
    assert env.get_attr("action_space", 1) == [env.action_space]
    single = gym.make("RCPlus-v0")
    single.reset(options={"course": 9})
    assert env.env_method("snapshot", indices=1)[0].text() == single.snapshot().text()
    env.set_attr("note", 3)
    assert env.get_attr("note") == [3, 3]
    with pytest.raises(InputError, match="all of them"):
        env.set_attr("note", 4, indices=0)


@pytest.mark.parametrize("env_id", ["RCPlus-v0", "RCPlus-Animat-v0"])
def test_stock_ppo_learns_in_a_plain_env_without_a_warning(env_id):
    with warnings.catch_warnings(action="error"):
        model = PPO("MlpPolicy", gym.make(env_id), n_steps=64, n_epochs=1).learn(64)
    assert model.num_timesteps == 64


def test_sb3_can_evaluate_in_it():
    env = RCPlusVecEnv(n_envs=4, steps=5)
    with warnings.catch_warnings(action="error"):
        _, lengths = evaluate_policy(PPO("MlpPolicy", env), env, 8, return_episode_rewards=True)
    assert len(lengths) == 8
    assert max(lengths) == 5


def test_an_attribute_is_set_on_the_wrapper_that_has_it():
    env = RCPlusVecEnv(n_envs=ENVS, wrappers=[VectorProgressReward, gym.vector.VectorWrapper])
    assert env.get_attr("scale", 0) == [0.05]
    assert all(env.env_is_wrapped(ProgressReward))
    env.set_attr("scale", 0)
    env.reset()
    assert {reward for act in random_actions(env, 20) for reward in env.step(act)[1]} <= {0, 1}


class ThreeSteps(gym.vector.VectorWrapper):
    def reset(self, *, seed=None, options=None):
        mask = (options or {}).get("reset_mask")
        self.steps = np.zeros(self.num_envs) if mask is None else self.steps * ~mask
        return self.env.reset(seed=seed, options=options)

    def step(self, actions):
        observations, rewards, terminated, _, info = self.env.step(actions)
        self.steps += 1
        return observations, rewards, terminated, self.steps >= 3, info


@pytest.mark.parametrize("full_infos", [True, False])
def test_a_wrapper_may_truncate(full_infos):
    env = RCPlusVecEnv(n_envs=2, wrappers=[ThreeSteps], full_infos=full_infos)
    env.reset()
    steps = [env.step(np.zeros(2, int)) for _ in range(6)]
    assert [dones.all() for _, _, dones, _ in steps] == [False, False, True] * 2
    assert all(info["TimeLimit.truncated"] and info["episode"]["l"] == 3 for info in steps[-1][3])


@pytest.mark.parametrize("wrappers", [gym.wrappers, gym.wrappers.vector])
def test_gymnasium_can_keep_the_statistics(wrappers):
    env = RCPlusVecEnv(n_envs=2, wrappers=[wrappers.RecordEpisodeStatistics], steps=4)
    env.reset()
    infos = [env.step(np.zeros(2, int))[3][1] for _ in range(12)]
    assert [info["episode"]["l"] for info in infos if "episode" in info] == [4, 4, 4]
    assert list(env.get_attr("length_queue")[0]) == [4] * 6


def test_a_wrapper_for_a_single_env_is_named():
    with pytest.raises(InputError, match="FlattenObservation wraps a single env"):
        RCPlusVecEnv(wrappers=[gym.wrappers.FlattenObservation])


@pytest.mark.parametrize("full_infos", [True, False])
def test_sb3_reports_the_plain_return_under_shaping(full_infos):
    class Expert:
        act = RaftExpert().policy(Task(), 0)

        def predict(self, observations, **_):
            return self.act(observations), None

    env = RCPlusVecEnv(
        n_envs=2, wrappers=[VectorProgressReward], full_infos=full_infos, observation="grid"
    )
    env.seed(0)
    assert evaluate_policy(Expert(), env, 4) == (5, 0)


def test_ppo_logs_returns_by_default():
    model = PPO("MlpPolicy", RCPlusVecEnv(n_envs=2, steps=4), n_steps=32, n_epochs=1).learn(64)
    assert len(model.ep_info_buffer) >= 16
