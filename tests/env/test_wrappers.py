import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from rc_gym.baselines.experts import BridgeExpert, RaftExpert
from rc_gym.errors import InputError
from rc_gym.task import Task
from rc_gym.wrappers import MapCurriculum, ProgressReward, VectorMapCurriculum, VectorProgressReward

STAY, LEFT, RIGHT = 0, 2, 7
A, B = 18, 36


@pytest.mark.parametrize(
    ("row", "actions", "gains"),
    [
        ("@..R", [RIGHT, LEFT, STAY, RIGHT, RIGHT], [1, -1, 0, 1, 1]),
        ("R.@.A.W", [LEFT, RIGHT], [1, -1]),
        ("R.@A.B.W", [LEFT, RIGHT, RIGHT + A, RIGHT, RIGHT + B, RIGHT], [-1, 1, 6, 1, 6, 1]),
        ("@A..B.W", [RIGHT + A, RIGHT + A, A], [6, -4, 5]),
        ("B..@A..W", [LEFT], [1]),
    ],
)
def test_progress_is_what_a_step_takes_off_the_way(row, actions, gains):
    grass = "." * len(row)
    env = ProgressReward(gym.make("RCPlus-v0", layout=[grass, row, grass]), scale=0.5)
    env.reset()
    assert [env.step(action)[1] * 2 for action in actions] == gains


def test_a_step_that_ends_a_map_has_only_the_plain_reward():
    env = ProgressReward(gym.make("RCPlus-v0", observation="grid"))
    policy = RaftExpert().policy(Task(), 0)
    grid, terminated, ends = env.reset(seed=0)[0], False, []
    while not terminated:
        grid, reward, terminated, _, info = env.step(policy(grid[None])[0])
        if "outcome" in info:
            ends.append(reward)
    assert ends == [1] * 5


def test_a_curriculum_unlocks_maps_as_they_are_mastered():
    env = MapCurriculum(gym.make("RCPlus-v0", observation="grid"), window=4, review=0)
    policy = BridgeExpert().policy(Task(), 0)
    played = []
    for episode in range(22):
        (grid, info), terminated = env.reset(seed=episode), False
        played.append(info["map"])
        while not terminated:
            grid, _, terminated, _, info = env.step(policy(grid[None])[0] if episode > 1 else 0)
    assert played == [1] * 6 + [2] * 4 + [3] * 4 + [4] * 4 + [5] * 4


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("expert", "unlocked"), [(RaftExpert, 3), (BridgeExpert, 2)])
def test_a_vector_curriculum_stops_at_the_first_map_not_mastered(mode, expert, unlocked):
    envs = gym.make_vec("RCPlus-v0", 32, maps=[2, 5, 1], observation="grid", autoreset_mode=mode)
    envs = VectorMapCurriculum(envs, window=20)
    policy = expert().policy(Task(), 0)
    grids, info = envs.reset(seed=0)
    assert set(info["map"]) == {2}
    played = set()
    for _ in range(300):
        grids, *_, info = envs.step(policy(grids))
        played.update(info["map"])
    assert envs.curriculum.unlocked == unlocked
    assert played == set([2, 5, 1][:unlocked])


def test_earlier_maps_get_their_share_and_a_seed_fixes_the_draws():
    envs = VectorMapCurriculum(gym.make_vec("RCPlus-v0", 2000), review=0.3)
    envs.curriculum.unlocked = 4
    maps = envs.reset(seed=0)[1]["map"]
    np.testing.assert_allclose(np.bincount(maps)[1:] / 2000, [0.1, 0.1, 0.1, 0.7], atol=0.03)
    assert np.array_equal(envs.reset(seed=0)[1]["map"], maps)


def test_a_wrong_use_is_named():
    with pytest.raises(InputError, match="not CartPoleEnv"):
        ProgressReward(gym.make("CartPole-v1"))
    with pytest.raises(InputError, match="not SyncVectorEnv"):
        VectorProgressReward(gym.make_vec("RCPlus-v0", 2, "sync"))
    with pytest.raises(InputError, match="threshold cannot be 80"):
        MapCurriculum(gym.make("RCPlus-v0"), threshold=80)
    for count in 0, 6:
        with pytest.raises(InputError, match=f"unlocked cannot be {count}"):
            MapCurriculum(gym.make("RCPlus-v0")).curriculum.unlocked = count
    with pytest.raises(InputError, match="layout"):
        MapCurriculum(gym.make("RCPlus-v0", layout=["@..", "...", "..R"]))


def play(env, policy):
    """The maps on which an episode ended a map."""
    (grid, _), over, maps = env.reset(), False, []
    while not over:
        grid, _, over, _, info = env.step(policy(grid[None])[0])
        maps += [info["map"]] * ("outcome" in info)
    return maps


def test_a_state_holds_nothing_of_a_curriculum():
    wrapped = MapCurriculum(gym.make("RCPlus-v0", observation="grid"))
    wrapped.reset(seed=0)
    plain = gym.make("RCPlus-v0", observation="grid")
    plain.set_state(wrapped.unwrapped.get_state())
    assert play(plain, RaftExpert().policy(Task(), 0)) == [1, 2, 3, 4, 5]


def test_a_curriculum_goes_on_above_an_autoreset():
    env = gym.wrappers.Autoreset(gym.make("RCPlus-v0", observation="grid"))
    env = MapCurriculum(env, window=2, review=0)
    policy, (grid, _), played = RaftExpert().policy(Task(), 0), env.reset(seed=0), []
    while len(played) < 10:
        grid, _, terminated, _, info = env.step(policy(grid[None])[0])
        played += [info["map"]] * terminated
    assert played == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


@pytest.mark.parametrize("limit_outside", [True, False])
def test_a_truncated_episode_counts_once_as_a_loss(limit_outside):
    env = gym.make("RCPlus-v0", observation="grid", max_episode_steps=None if limit_outside else 40)
    env = MapCurriculum(env, window=3, threshold=0.6, review=0)
    curriculum = env.curriculum
    env = gym.wrappers.TimeLimit(env, 40) if limit_outside else env
    policy, opened = RaftExpert().policy(Task(), 0), []
    for episode, wins in enumerate([True, False, False, True, False, True]):
        (grid, _), done = env.reset(seed=episode), [False]
        while not any(done):
            grid, _, *done, _ = env.step(policy(grid[None])[0] if wins else STAY)
        opened.append(curriculum.unlocked)
    assert opened == [1, 1, 1, 1, 1, 2]


def test_a_vector_curriculum_counts_truncated_episodes():
    envs = gym.make_vec("RCPlus-v0", 4, max_episode_steps=2)
    envs = VectorMapCurriculum(envs, window=8, threshold=0)
    envs.reset(seed=0)
    opened = [(envs.step([STAY] * 4), envs.curriculum.unlocked)[1] for _ in range(5)]
    assert opened == [1, 1, 1, 1, 2]
