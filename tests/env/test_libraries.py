"""What other libraries expect of a Gymnasium env."""

import copy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

from rc_gym import OUTCOMES, InputError, MapCurriculum, NumericInfo, VectorMapCurriculum

SEATS = ["RCPlus-v0", "RCPlus-Animat-v0"]
FORD = ["..S.W..", "@...W.R", ".T..W.."]


def unlocked(env):
    env.curriculum.unlocked = 5
    return env


MAKERS = {
    "single": lambda: gym.make("RCPlus-v0"),
    "vector": lambda: gym.make_vec("RCPlus-v0", 3),
    "curriculum": lambda: unlocked(MapCurriculum(gym.make("RCPlus-v0"), review=0.9)),
    "curricula": lambda: unlocked(VectorMapCurriculum(gym.make_vec("RCPlus-v0", 3), review=0.9)),
}
each_kind = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def starts(env, seed=None):
    return np.array([env.reset(seed=seed)[0], *(env.reset()[0] for _ in range(5))])


@each_kind
def test_an_unseeded_env_is_replayed_from_its_np_random_seed(make):
    env = make()
    assert np.array_equal(starts(env), starts(make(), env.np_random_seed))


@each_kind
def test_an_assigned_generator_decides_the_courses(make):
    played = []
    for seed in 1, 1, 2:
        env = make()
        env.np_random = np.random.default_rng(seed)
        played.append(starts(env))
    assert np.array_equal(played[0], played[1])
    assert not np.array_equal(played[0], played[2])


@each_kind
def test_copies_of_an_env_never_reset_play_other_courses(make):
    env = make()
    assert not np.array_equal(starts(copy.deepcopy(env)), starts(copy.deepcopy(env)))


def test_a_seed_gives_the_courses_of_the_first_release():
    env = gym.make("RCPlus-v0")
    courses = [(env.reset(seed=seed), env.course)[1] for seed in (1, None)]
    assert courses == [5971131581677880956, 12539183698424695819]


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_an_unknown_keyword_raises_what_python_would(make):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
        make("RCPlus-v0", frameskip=1)
    assert isinstance(caught.value, InputError)
    with pytest.raises(InputError, match="did you mean 'observation'"):
        make("RCPlus-v0", observations="grid")


@pytest.mark.parametrize("env_id", SEATS)
def test_every_column_of_a_vector_info_becomes_a_tensor_with_a_row_for_each_env(env_id):
    envs = gym.make_vec(env_id, 3, steps=1, traps=0)
    envs.reset(seed=0)
    stay = np.zeros(envs.action_space.shape, int)
    while "outcome" not in (info := envs.step(stay)[4]):
        pass
    tensors = {key: torch.from_dlpack(column) for key, column in info.items()}
    assert {len(tensor) for tensor in tensors.values()} == {3}
    assert tensors["position"].tolist() == [list(envs.snapshot(n).position) for n in range(3)]
    assert [OUTCOMES[n] for n in tensors["outcome"]] == list(info["outcome"]) == ["timeout"] * 3
    assert torch.from_dlpack(info["outcome"] == "timeout").all()


@pytest.mark.parametrize("env_id", SEATS)
def test_numeric_infos_all_have_the_same_keys_and_shapes(env_id):
    env = NumericInfo(gym.make(env_id, layout=FORD, steps=2))
    infos, over = [env.reset()[1]], False
    while not over:
        _, _, over, _, info = env.step(np.zeros(env.action_space.shape, int))
        infos.append(info)
    columns = {key: np.stack([info[key] for info in infos]) for key in infos[-1]}
    assert all(info.keys() == columns.keys() for info in infos)
    assert {column.dtype.kind for column in columns.values()} == {"i"}
    assert [OUTCOMES[n] for n in columns["outcome"][-2:]] == ["playing", "timeout"]


@pytest.mark.parametrize(
    "keywords",
    [
        lambda path: {"layout": path},
        lambda path: {"layout": str(path), "steps": np.int64(9)},
        lambda path: {"layouts": [path, FORD], "maps": np.array([2, 1])},
        lambda path: {"layout_pool": path.parent.glob("*.txt")},
        lambda _: {"courses": range(5, 9), "maps": range(2, 4)},
    ],
)
def test_an_env_is_made_again_from_its_spec_as_json_without_its_files(keywords, tmp_path):
    path = Path(tmp_path, "ford.txt")
    path.write_text("\n".join(FORD))
    env = NumericInfo(gym.make("RCPlus-v0", observation="grid", **keywords(path)))
    text = env.spec.to_json()
    path.unlink()
    again = gym.make(EnvSpec.from_json(text))
    assert data_equivalence(again.reset(seed=0), env.reset(seed=0), exact=True)


def test_a_vector_envs_time_limit_is_part_of_its_state():
    envs = gym.make_vec("RCPlus-v0", 2, max_episode_steps=3)
    envs.reset(seed=0)
    envs.step([0, 0])
    state = envs.get_state()
    for _ in range(2):
        assert [envs.step([0, 0])[3].all() for _ in range(3)] == [False, True, False]
        envs.set_state(state)
    with pytest.raises(InputError, match="these settings"):
        gym.make_vec("RCPlus-v0", 2).set_state(state)
    with pytest.raises(InputError, match="max_episode_steps cannot be 0"):
        gym.make_vec("RCPlus-v0", 2, max_episode_steps=0)
