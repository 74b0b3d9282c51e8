"""Training: that it learns, goes on exactly, and guards its folder."""

import pickle
import shlex
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from filelock import FileLock
from rcplus.train import main
from stable_baselines3.common.policies import ActorCriticPolicy

from rc_gym.baselines import recording
from rc_gym.baselines.archives import read_arrays, write_arrays
from rc_gym.baselines.checkpoints import load_model, weights_of
from rc_gym.baselines.curves import read_curve
from rc_gym.baselines.experts import RandomAgent
from rc_gym.baselines.learners import make_model
from rc_gym.baselines.trained import TrainedAgent
from rc_gym.baselines.training import train
from rc_gym.baselines.training_settings import Training, read_settings
from rc_gym.errors import InputError
from rc_gym.kernels.world.rules import WON_RESOURCE

TINY = {"total_steps": 2048, "n_envs": 16, "width": 16, "steps": 10, "record_courses": 4}
KINDS = [{}, {"algorithm": "a2c"}, {"algorithm": "dqn"}, {"env": "RCPlus-Animat-v0"}]


def tiny(**options):
    return TINY | ({} if "algorithm" in options else {"batch_size": 256}) | options


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ppo")
    train(folder, **tiny(record_interval=1024))
    return folder


def test_ppo_learns_map_1_from_the_sparse_reward(tmp_path):
    agent = train(tmp_path, env="RCPlus-Map1-v0", total_steps=500_000, seed=1, record_courses=20)
    courses = np.arange(300, dtype=np.uint64)
    trained, random = (
        np.mean(player.play_map(agent.task, 1, courses).outcomes == WON_RESOURCE)
        for player in (agent, RandomAgent())
    )
    assert random < 0.05
    assert trained > 0.6


def test_a_run_leaves_its_curve_and_its_log(finished):
    assert read_curve(finished)["steps"].tolist() == [0, 1024, 2048]
    assert (np.diff(read_curve(finished)["cpu_seconds"]) >= 0).all()
    assert (finished / "curve.png").read_bytes().startswith(b"\x89PNG")
    header = (finished / "logs/from-0/progress.csv").read_text().splitlines()[0].split(",")
    assert {"eval/maps_completed", "rollout/ep_rew_mean", "train/value_loss"} <= set(header)


@pytest.mark.parametrize(
    "options",
    [
        {"reward": "progress", "curriculum": True, "input_novelty": 1, "position_novelty": 0.2},
        {"algorithm": "a2c"},
        {"env": "RCPlus-Animat-v0"},
    ],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, options):
    options = tiny(record_interval=1024, **options)
    train(tmp_path / "whole", **options)

    def interrupt_at_the_second_record(folder, curve):
        if len(curve) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recording, "write_curve", interrupt_at_the_second_record)
        train(tmp_path / "cut", **options)
    train(tmp_path / "cut")
    whole, cut = (read_arrays(tmp_path / name / "weights.npz") for name in ("whole", "cut"))
    np.testing.assert_equal(cut, whole)
    assert read_curve(tmp_path / "cut")["steps"].tolist() == [0, 1024, 2048]
    assert (tmp_path / "cut/logs/from-1024/progress.csv").exists()


def test_more_steps_extend_a_run(tmp_path):
    first = train(tmp_path, **tiny(algorithm="dqn", total_steps=10_240))
    second = train(tmp_path, total_steps=11_264)
    assert read_curve(tmp_path)["steps"].tolist() == [0, 10_240, 11_264]
    observations = np.ones((1, *load_model(tmp_path).observation_space.shape), np.float32)
    assert not np.array_equal(first.scores(observations), second.scores(observations))


@pytest.mark.parametrize("kind", [*KINDS, {"observation": "grid"}])
def test_numpy_chooses_as_the_sb3_model_does(tmp_path, kind):
    train(tmp_path, **tiny(**kind))
    agent, model = TrainedAgent.load(tmp_path, greedy=True), load_model(tmp_path)
    observations = model.env.reset()
    expected, _ = model.predict(observations, deterministic=True)
    np.testing.assert_array_equal(agent.policy(agent.task, 0)(observations), expected)


def test_an_agent_that_sees_the_grid_refuses_one_of_another_size():
    settings = Training(observation="grid", n_envs=2, batch_size=64)
    agent = TrainedAgent(settings, weights_of(make_model(settings)))
    observation, _ = gym.make("RCPlus-v0", observation="grid", layout=["@.R", "...", "..."]).reset()
    with pytest.raises(InputError, match="only maps of the size"):
        agent.policy(agent.task, 0)(observation[np.newaxis])


def uneven_model(settings):
    model = make_model(settings)
    torch.nn.init.normal_(model.policy.action_net.bias)
    return model


def test_numpy_samples_with_the_chances_of_the_sb3_model():
    settings = Training(n_envs=2, batch_size=64)
    model = uneven_model(settings)
    observation = model.env.reset()[:1]
    chances = model.policy.get_distribution(torch.tensor(observation)).distribution.probs
    act = TrainedAgent(settings, weights_of(model)).policy(settings.task, 0)
    counts = np.bincount(act(observation.repeat(40_000, 0)), minlength=72)
    np.testing.assert_allclose(counts / 40_000, chances.detach()[0], atol=0.005)


def test_the_animat_seats_policy_is_sb3s_own_but_faster():
    model = uneven_model(Training(env="RCPlus-Animat-v0", n_envs=2, batch_size=64))
    spaces = model.observation_space, model.action_space
    stock = ActorCriticPolicy(*spaces, model.lr_schedule, **model.policy_kwargs)
    stock.load_state_dict(model.policy.state_dict())
    observations = torch.tensor(model.env.reset()[:1]).repeat(5000, 1)
    actions, _, _ = model.policy(observations)
    torch.testing.assert_close(
        model.policy.evaluate_actions(observations, actions),
        stock.evaluate_actions(observations, actions),
    )
    chances = [part.probs[0] for part in stock.get_distribution(observations[:1]).distribution]
    shares = torch.nn.functional.one_hot(actions).float().mean(0)
    torch.testing.assert_close(shares, torch.stack(chances), atol=0.035, rtol=0)


def test_the_saved_command_gives_the_saved_settings(tmp_path):
    settings = Training(**tiny(env="RC-v0", curriculum=True, put_down="water", seed=4))
    assert not settings.raft_parts
    main([*shlex.split(settings.command)[2:], "--out", str(tmp_path), "--quiet"])
    assert read_settings(tmp_path) == settings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"algorithm": "sac"}, "algorithm cannot be 'sac'"),
        ({"env": "CartPole-v1"}, "choose from RCPlus-v0"),
        ({"algorithm": "dqn", "env": "RCPlus-Animat-v0"}, "dqn cannot act"),
        ({"algorithm": "dqn", "ent_coef": 0.1}, "dqn has no setting ent_coef"),
        ({"n_envs": 4096, "n_steps": 4096}, "above the limit"),
        ({"total_steps": 0}, "total_steps cannot be 0"),
        ({"logs": ["paper"]}, "a log cannot be 'paper'"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        train(tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": 9}, "seed is 0, not 9"),
        ({"algorithm": "dqn"}, "algorithm is ppo, not dqn"),
        ({"total_steps": 100}, "cannot shrink"),
    ],
)
def test_another_run_is_never_overwritten(finished, options, cause):
    before = contents(finished)
    with pytest.raises(InputError, match=cause):
        train(finished, **options)
    assert contents(finished) == before


def test_a_finished_run_is_left_as_it_is(finished):
    before = contents(finished)
    train(finished)
    assert contents(finished) == before


def test_other_work_and_a_run_under_way_are_refused(tmp_path, finished):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="other work"):
        train(tmp_path)
    with FileLock(finished / ".lock"), pytest.raises(InputError, match="another process"):
        train(finished)


def test_an_agent_without_its_checkpoint_is_not_trained_over(tmp_path, finished):
    for name in "training.toml", "weights.npz":
        (tmp_path / name).write_bytes((finished / name).read_bytes())
    before = contents(tmp_path)
    with pytest.raises(InputError, match="no checkpoint"):
        train(tmp_path, total_steps=9999)
    assert contents(tmp_path) == before


def test_damaged_weights_are_named_and_never_unpickled(tmp_path, finished, monkeypatch):
    (tmp_path / "training.toml").write_bytes((finished / "training.toml").read_bytes())
    path, weights = tmp_path / "weights.npz", read_arrays(finished / "weights.npz")
    for name in "load", "loads":
        monkeypatch.setattr(pickle, name, pytest.fail)
    for write, cause in [
        (lambda: np.savez(path, format=1, **weights, extra=np.array([{}])), "plain arrays"),
        (lambda: path.write_bytes(pickle.dumps(weights)), "plain arrays"),
        (lambda: np.savez(path, format=2, **weights), "has format 2"),
        (lambda: write_arrays(path, weights | {"action_net.bias": np.zeros(3)}), "action_net.bias"),
    ]:
        write()
        for load in TrainedAgent.load, load_model:
            with pytest.raises(InputError, match=cause):
                load(tmp_path)


def test_without_the_extra_an_agent_plays_and_training_says_what_to_install(tmp_path):
    program = """
import sys
sys.modules["torch"] = sys.modules["stable_baselines3"] = None
from rcplus.cli import run
from rcplus import evaluate, train
run(evaluate.main, ["ppo", "--courses", "5", "--out", "evaluation"])
run(train.main, ["--out", "run"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, cwd=tmp_path)
    assert b"raft" in result.stdout
    assert result.returncode == 2
    assert result.stderr.decode().splitlines() == [
        'rcplus: training needs Stable-Baselines3: pip install "rc-gym[rl]"'
    ]
