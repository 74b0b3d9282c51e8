import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from rc_gym.errors import InputError
from rc_gym.wrappers import MapCurriculum, ProgressReward, VectorProgressReward

IDS = ["RCPlus-v0", *(f"RCPlus-Map{n}-v0" for n in range(1, 6)), "RC-v0", "RCPlus-Animat-v0"]
SEATS = ["RCPlus-v0", "RCPlus-Animat-v0"]


@pytest.fixture(autouse=True)
def no_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["features", "grid", "view", "inputs"])
@pytest.mark.parametrize("env_id", IDS)
def test_check_env_passes_without_a_warning(env_id, observation):
    check_env(gym.make(env_id, observation=observation))


def test_playing_imports_no_pygame():
    program = (
        "import sys, gymnasium;"
        "env = gymnasium.make('rc_gym:RCPlus-v0', render_mode='rgb_array');"
        "env.reset(); env.step(0); sys.exit('pygame' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_course_can_be_played_again_by_its_number():
    env = gym.make("RCPlus-v0", observation="grid")
    first, course = env.reset(seed=1)[0], env.course
    assert not np.array_equal(env.reset()[0], first)
    assert np.array_equal(env.reset(options={"course": course})[0], first)


def test_unseeded_envs_differ():
    first, second = gym.make("RCPlus-v0"), gym.make("RCPlus-v0")
    first.reset(), second.reset()
    assert first.course != second.course


def future(env):
    """The next steps under fixed actions, through several random courses."""
    env.action_space.seed(0)
    steps = []
    for _ in range(150):
        steps.append(env.step(env.action_space.sample()))
        if steps[-1][2] is True:
            steps.append(env.reset())
    return steps


def with_read_only_arrays(env):
    """A copy as Ray makes one."""
    buffers = []
    pickled = pickle.dumps(env, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(pickled, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.fixture(params=["single", "vector"])
def make(request):
    if request.param == "single":
        return lambda env_id, **keywords: ProgressReward(gym.make(env_id, **keywords))
    return lambda env_id, **keywords: VectorProgressReward(gym.make_vec(env_id, 3, **keywords))


def test_a_numpy_integer_is_a_seed(make):
    env = make("RCPlus-v0")
    assert np.array_equal(env.reset(seed=np.uint8(255))[0], env.reset(seed=255)[0])


@pytest.mark.parametrize("env_id", SEATS)
def test_saved_copied_and_pickled_envs_have_the_same_future(make, env_id):
    env = make(env_id, steps=20, render_mode="rgb_array")
    env.reset(seed=30)
    env.action_space.seed(1)
    for _ in range(3):
        observation = env.step(env.action_space.sample())[0]
    frame, state = env.render(), env.unwrapped.get_state()
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), with_read_only_arrays(env)]
    expected = future(env)

    for restored in env, make(env_id, steps=20, render_mode="rgb_array"):
        returned = restored.unwrapped.set_state(pickle.loads(pickle.dumps(state)))
        assert np.array_equal(returned, observation)
        copies.append(restored)
    for other in copies:
        assert np.array_equal(other.render(), frame)
        assert data_equivalence(future(other), expected, exact=True)


@pytest.mark.parametrize(
    "keywords", [{"steps": 5}, {"maps": [2]}, {"layout": ["@.R", "...", "..."]}]
)
def test_the_state_of_another_task_is_refused(keywords):
    state = gym.make("RCPlus-v0", **keywords).get_state()
    with pytest.raises(InputError, match="these settings"):
        gym.make("RCPlus-v0").set_state(state)


@pytest.mark.filterwarnings("error")
def test_pixels_suit_the_stock_cnn():
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    env = gym.make("RCPlus-v0", render_mode="rgb_array", frame_width=80)
    env = gym.wrappers.AddRenderObservation(env)
    check_for_sb3(env)
    assert env.observation_space.shape[1:] == (80, 3)
    model = PPO("CnnPolicy", env, n_steps=8, batch_size=8, n_epochs=1, seed=0, device="cpu")
    assert model.learn(8).num_timesteps == 8


@pytest.mark.parametrize("env_id", SEATS)
def test_calls_out_of_order_ask_for_a_reset(env_id):
    env = gym.make(env_id, steps=1, render_mode="ansi")
    action = env.action_space.sample()
    for call in env.render, lambda: env.step(action):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(options={"course": 0})
    while not env.step(action)[2]:
        pass
    with pytest.raises(ResetNeeded):
        env.step(action)


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"trap": 3}, "unknown option 'trap'; did you mean 'traps'"),
        ({"put_down": "land"}, "put_down cannot be 'land'"),
        ({"maps": [6]}, r"maps cannot be \[6\]"),
        ({"maps": [2, 2]}, "different numbers"),
        ({"maps": []}, "maps cannot be"),
        ({"maps": 3}, "maps cannot be 3"),
        ({"maps": [1], "layout": ["@..", "...", "..R"]}, "maps=None"),
        ({"observation": "pixels"}, "observation cannot be 'pixels'"),
        ({"render_mode": "text"}, "render_mode cannot be 'text'"),
        ({"frame_width": 0}, "frame_width cannot be 0"),
    ],
)
def test_a_wrong_keyword_is_named(make, keywords, message):
    with pytest.raises(InputError, match=message):
        make("RCPlus-v0", **keywords)


@pytest.mark.parametrize("options", [{"course": -1}, {"course": 1.5}, {"course": [1, 2]}, {"a": 1}])
def test_a_wrong_reset_option_is_named(make, options):
    with pytest.raises(InputError, match="course"):
        make("RCPlus-v0").reset(options=options)


@pytest.mark.parametrize("action", [-1, 72, 1.0, "7", None, [1, 2], [0, 0, 72], [-1, 0, 0]])
def test_a_wrong_action_is_refused(make, action):
    env = make("RCPlus-v0")
    env.reset()
    with pytest.raises(InputError, match="action"):
        env.step(action)


@pytest.mark.parametrize("wrapper", [ProgressReward, MapCurriculum])
def test_a_wrapped_env_is_made_again_from_its_spec(wrapper):
    assert isinstance(gym.make(wrapper(gym.make("RCPlus-v0")).spec), wrapper)
