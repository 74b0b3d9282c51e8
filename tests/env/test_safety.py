"""Neither threads nor a damaged state can lead a kernel out of bounds."""

import contextlib
import copy
import dataclasses
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from rc_gym import (
    InputError,
    MapCurriculum,
    ProgressReward,
    VectorMapCurriculum,
    VectorNoveltyBonus,
    VectorProgressReward,
)

SEATS = ["RCPlus-v0", "RCPlus-Animat-v0"]


@pytest.fixture
def restless_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def in_four_threads(work):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


@pytest.mark.usefixtures("restless_threads")
@pytest.mark.parametrize("env_id", SEATS)
def test_steps_from_four_threads_add_up_to_those_from_one(env_id):
    def make():
        envs = VectorProgressReward(VectorMapCurriculum(gym.make_vec(env_id, 64, steps=7)))
        envs = VectorNoveltyBonus(envs, 1, "inputs")
        envs.reset(seed=0)
        return envs

    shared, alone = make(), make()
    shared.action_space.seed(0)
    actions = shared.action_space.sample()
    in_four_threads(lambda _: [shared.step(actions) for _ in range(50)])
    for _ in range(200):
        alone.step(actions)
    assert np.array_equal(shared.counts, alone.counts)
    assert data(shared.unwrapped.get_state()) == data(alone.unwrapped.get_state())


def data(state):
    return [array.tobytes() for array in state.arrays]


@pytest.mark.usefixtures("restless_threads")
@pytest.mark.parametrize("env_id", SEATS)
def test_a_single_env_stays_sound_whatever_threads_do_with_it(env_id):
    env = ProgressReward(MapCurriculum(gym.make(env_id, steps=2, render_mode="ansi")))
    env.reset(seed=0)
    action, base = env.action_space.sample(), env.unwrapped
    calls = env.reset, env.render, lambda: copy.deepcopy(env).render(), lambda: None

    def work(nth):
        for _ in range(60):
            with contextlib.suppress(ResetNeeded):
                env.step(action)
            calls[nth]()
            base.set_state(base.get_state())  # which refuses a torn state
            assert base.snapshot().steps <= 2

    in_four_threads(work)


def playing(env_id="RCPlus-v0"):
    env = gym.make(env_id, size=9, stones=5, steps=6, render_mode="ansi")
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("body.x", 9),
        ("body.y", -1),
        ("body.steps", 6),
        ("body.carried", 8),
        ("last.x", 1 << 40),
        ("last.steps", 7),
        ("outcome", 6),
        ("map", 0),
        ("situation", 512),
        ("plan_left", 0o71),
        ("plan_left", -1),
        ("object_count", 1 << 20),
        ("object_count", 0),
    ],
)
def test_a_state_with_a_number_out_of_range_is_refused_and_changes_nothing(field, value):
    env = playing()
    state, before = env.get_state(), data(env.get_state())
    target = state.arrays[0]
    for name in field.split("."):
        target = target[name]
    target[...] = value
    with pytest.raises(InputError, match="damaged"):
        env.set_state(state)
    assert data(env.get_state()) == before


def test_a_state_with_other_arrays_is_refused():
    env = playing()
    state = env.get_state()
    records, boards, objects, trails = state.arrays
    for arrays in (
        (records, boards, objects),
        (records, boards[..., :1], objects, trails),
        (records, boards, objects.astype(float), trails),
        (records, boards | 64, objects, trails),
        (records, boards, objects[:, ::-1], trails),
        (records, boards, objects, trails + 9),
    ):
        with pytest.raises(InputError, match="damaged"):
            env.set_state(dataclasses.replace(state, arrays=arrays))


@pytest.mark.parametrize("env_id", SEATS)
def test_a_state_with_a_random_byte_is_refused_or_plays_on_soundly(env_id):
    env, random, taken = playing(env_id), np.random.default_rng(0), 0
    env.action_space.seed(0)
    start = env.get_state()
    for _ in range(400):
        state = copy.deepcopy(start)
        memory = state.arrays[random.choice([0, 0, 1, 2])].view(np.uint8).reshape(-1)
        memory[random.integers(len(memory))] = random.choice([1, 2, 7, 128, 255])
        with contextlib.suppress(InputError):
            env.set_state(state)
            taken += 1
        with contextlib.suppress(ResetNeeded):
            for _ in range(13):
                assert env.step(env.action_space.sample())[0] in env.observation_space
            env.render()
        env.set_state(env.get_state())
    assert 50 < taken < 350
