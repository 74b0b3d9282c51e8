import gymnasium as gym
import numpy as np
import pytest
from animats import RAFT_BUILDER
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from evolution import Animat
from rc_gym.baselines.experts import RaftExpert
from rc_gym.errors import InputError
from rc_gym.task import Task
from rc_gym.wrappers import ProgressReward, VectorProgressReward

ENVS = 6


def skilled_actions(env_id, grids):
    if env_id != "RCPlus-Animat-v0":
        return RaftExpert().policy(Task(), 0)(grids)
    underfoot = (grids[:, :6] * grids[:, 6:7]).sum(axis=(2, 3))
    inputs = np.column_stack([~underfoot.any(axis=1), underfoot, grids[:, 7:10, 0, 0]])
    return Animat(RAFT_BUILDER).outputs(inputs) + 1


def comparable(info):
    plain = {key: np.asarray(value) for key, value in info.items()}
    plain["position"] = np.array([(0, 0) if at is None else at for at in info["position"]])
    return plain | ({"final_info": comparable(info["final_info"])} if "final_info" in info else {})


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("env_id", "keywords"),
    [
        ("RCPlus-v0", {}),
        ("RC-v0", {"observation": "grid", "put_down": "water"}),
        ("RCPlus-v0", {"layout": ["@SW..", "ABW.R", ".TW.."]}),
        ("RCPlus-Animat-v0", {"steps": 40}),
        ("RCPlus-v0", {"max_episode_steps": 45, "observation": "view"}),
        ("RCPlus-v0", {"size": 13, "river_step": 2, "stones": 6, "courses": [3, 9, 2**63]}),
        ("RCPlus-v0", {"layout_pool": [["@SW..", "ABW.R", ".TW.."], ["..W.R", "T....", "@...."]]}),
    ],
)
def test_the_native_env_equals_the_synchronous_one(env_id, keywords, mode):
    keywords = keywords | {"render_mode": "ansi"}
    native = VectorProgressReward(gym.make_vec(env_id, ENVS, autoreset_mode=mode, **keywords))
    sync = gym.make_vec(
        env_id, ENVS, "sync", {"autoreset_mode": mode}, [ProgressReward], **keywords
    )
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    # A third env shows the same games as grids, so that half of them can be played well.
    grid_env = gym.make_vec(env_id, ENVS, **keywords | {"observation": "grid"})
    native.action_space.seed(0)
    results = [(native.reset(seed=5), sync.reset(seed=5))]
    outcomes = set()
    for _ in range(220):
        actions = native.action_space.sample()
        actions[::2] = skilled_actions(
            env_id, grid_env.set_state(native.unwrapped.get_state())[::2]
        )
        results.append((native.step(actions), sync.step(actions)))
        *_, terminated, truncated, info = results[-1][0]
        done = terminated | truncated
        outcomes.update(info.get("outcome", ()), info.get("final_info", {}).get("outcome", ()))
        if mode is AutoresetMode.DISABLED and done.any():
            results.append([env.reset(options={"reset_mask": done}) for env in (native, sync)])
    assert native.render() == sync.render()
    assert len(outcomes - {None}) >= 3
    for ours, theirs in results:
        assert data_equivalence(ours[:-1], theirs[:-1], exact=True)
        assert data_equivalence(comparable(ours[-1]), comparable(theirs[-1]), exact=True)


def test_a_list_of_seeds_may_leave_some_envs_as_they_are():
    native, sync = gym.make_vec("RCPlus-v0", 3), gym.make_vec("RCPlus-v0", 3, "sync")
    for seed in [7, 7, 2**70], [None, 1, None], None:
        assert np.array_equal(native.reset(seed=seed)[0], sync.reset(seed=seed)[0])


def test_each_env_can_be_given_its_course():
    courses = [0, 2**64 - 1, 5]
    observations, _ = gym.make_vec("RCPlus-v0", 3).reset(options={"course": courses})
    single = gym.make("RCPlus-v0")
    assert np.array_equal(observations, [single.reset(options={"course": n})[0] for n in courses])


def test_stepping_without_an_episode_asks_for_a_reset():
    envs = gym.make_vec("RCPlus-v0", 2, steps=1, autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    envs.step([0, 0])
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])


def test_wrong_counts_are_named():
    with pytest.raises(InputError, match="num_envs cannot be 0"):
        gym.make_vec("RCPlus-v0", 0)
    with pytest.raises(InputError, match="2 seeds"):
        gym.make_vec("RCPlus-v0", 3).reset(seed=[1, 2])
    with pytest.raises(InputError, match="reset_mask"):
        gym.make_vec("RCPlus-v0", 3).reset(options={"reset_mask": [0, 2]})


def test_a_wrong_autoreset_mode_is_named_with_the_right_ones():
    with pytest.raises(InputError, match=r"cannot be 'same_step'.*'SameStep'"):
        gym.make_vec("RCPlus-v0", 2, autoreset_mode="same_step")


def test_closing_takes_the_keywords_of_other_vector_envs():
    envs = gym.make_vec("RCPlus-v0", 2)
    envs.close(terminate=True)
    assert envs.closed
