"""Training: that it learns, goes on exactly, and guards its folder."""

import json
import pickle
import random
import shlex
import shutil
import subprocess
import sys
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from filelock import FileLock
from rcplus.train import main
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy

from rc_gym.baselines import recording
from rc_gym.baselines.checkpoints import load_model, weights_of
from rc_gym.baselines.curves import read_curve
from rc_gym.baselines.experts import RandomAgent
from rc_gym.baselines.learners import lean_torch, make_model
from rc_gym.baselines.trained import TrainedAgent
from rc_gym.baselines.training import train
from rc_gym.baselines.training_settings import ARRAYS, Training, read_settings
from rc_gym.errors import InputError
from rc_gym.kernels.world.rules import WON_RESOURCE

TINY = {"total_steps": 2048, "n_envs": 16, "width": 16, "steps": 10, "record_courses": 4}
EASY_MAPS = [["RRR", "R@R", "RRR"]] * 2 + [["R.T", ".@.", "T.R"]]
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
    trained, chance = (
        np.mean(player.play_map(agent.task, 1, courses).outcomes == WON_RESOURCE)
        for player in (agent, RandomAgent())
    )
    assert chance < 0.05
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
        {"reward": "progress", "input_novelty": 1, "position_novelty": 0.2},
        {"curriculum": True, "layouts": EASY_MAPS},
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
    if "curriculum" in options:
        plain = json.loads(ARRAYS.read(tmp_path / "cut/checkpoint.npz")["plain"].item())
        assert plain["curriculum"][0] > 1, "the run must have unlocked a map before it was cut"
    train(tmp_path / "cut")
    whole, cut = (ARRAYS.read(tmp_path / name / "weights.npz") for name in ("whole", "cut"))
    np.testing.assert_equal(cut, whole)
    assert read_curve(tmp_path / "cut")["steps"].tolist() == [0, 1024, 2048]
    assert (tmp_path / "cut/logs/from-1024/progress.csv").exists()


@pytest.fixture
def updates(monkeypatch):
    """The learning rate of each update, and the transitions that DQN had for it."""
    seen, set_rate = [], BaseAlgorithm._update_learning_rate

    def note(model, optimizer):
        set_rate(model, optimizer)
        buffer = getattr(model, "replay_buffer", None)
        seen.append((optimizer.param_groups[0]["lr"], buffer and buffer.size() * model.n_envs))

    monkeypatch.setattr(BaseAlgorithm, "_update_learning_rate", note)
    return seen


@pytest.mark.parametrize(("total_steps", "shares"), [(500, [1]), (1025, [1, 2 / 3, 1 / 3])])
def test_every_update_learns(tmp_path, updates, total_steps, shares):
    train(tmp_path, **tiny(total_steps=total_steps, learning_rate=0.01))
    assert [rate * 100 for rate, _ in updates] == pytest.approx(shares)


def test_dqn_learns_in_a_short_run_and_refills_when_it_goes_on(tmp_path, updates):
    train(tmp_path, **tiny(algorithm="dqn"))
    assert min(updates)[0] > 0
    updates.clear()
    train(tmp_path, total_steps=4096)
    assert updates[0][1] > 1024


def test_the_callers_precision_and_random_numbers_neither_count_nor_change(tmp_path, request):
    def draws(work):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)  # noqa: NPY002
        work()
        return random.random(), np.random.random(), torch.rand(1).item()  # noqa: NPY002

    options, untouched = tiny(width=64), draws(lambda: None)
    assert draws(lambda: train(tmp_path / "a", **options)) == untouched
    assert draws(lambda: load_model(tmp_path / "a")) == untouched
    matmul = torch.backends.mkldnn.matmul
    request.addfinalizer(partial(setattr, matmul, "fp32_precision", matmul.fp32_precision))
    matmul.fp32_precision = "bf16"
    train(tmp_path / "b", **options)
    assert (tmp_path / "a/weights.npz").read_bytes() == (tmp_path / "b/weights.npz").read_bytes()
    matrix = torch.rand(128, 128)
    with lean_torch():
        torch.testing.assert_close(matrix @ matrix, (matrix.double() @ matrix.double()).float())
    assert torch.backends.mkldnn.matmul.fp32_precision == "bf16"


def test_a_cpu_that_would_round_to_bfloat16_is_not_allowed_to(monkeypatch):
    matmul, before = torch.backends.mkldnn.matmul, torch.get_float32_matmul_precision()
    monkeypatch.setattr(torch.Tensor, "__matmul__", lambda a, b: a.bfloat16().float().mm(b))
    with lean_torch():
        assert matmul.fp32_precision == "ieee"
    assert torch.get_float32_matmul_precision() == before


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_a_mistaken_goal_is_taken_back(run, monkeypatch):
    def interrupt(folder, curve):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recording, "write_curve", interrupt)
        train(run, total_steps=10**9)
    with pytest.raises(InputError, match="total_steps is 3072, not 2048"):
        train(run, total_steps=2048)
    train(run, total_steps=3000)
    assert read_curve(run)["steps"].tolist() == [0, 1024, 2048, 3072]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("traps = 7", "traps = 0", "traps is 7, not 0"),
        ('"sparse"', '"progress"', "reward is sparse"),
    ],
)
def test_an_edited_file_of_settings_is_refused_by_name(run, old, new, cause):
    (run / "training.toml").write_text((run / "training.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        train(run, total_steps=4096)


@pytest.mark.parametrize(
    "harm",
    [
        lambda state: state["games.0"]["body"]["x"].fill(20),
        lambda state: state["games.0"]["body"]["steps"].fill(10),
        lambda state: state["games.0"]["task"]["traps"].fill(1000),
        lambda state: state["games.0"]["object_count"].fill(10**6),
        lambda state: state["games.0"]["plan_left"].fill(7),
        lambda state: state["games.2"].fill(-1),
    ],
)
def test_impossible_games_never_reach_a_kernel(run, harm):
    harm(state := ARRAYS.read(run / "checkpoint.npz"))
    ARRAYS.write(run / "checkpoint.npz", state)
    with pytest.raises(InputError, match=r"checkpoint.npz: .*its games"):
        train(run, total_steps=4096)


@pytest.mark.parametrize("lines", [0, 1])
def test_an_empty_curve_is_named_and_written_again(run, finished, lines):
    curve = (run / "curve.csv").read_text()
    (run / "curve.csv").write_text("".join(curve.splitlines(keepends=True)[:lines]))
    with pytest.raises(InputError, match=r"curve\.csv"):
        read_curve(run)
    train(run)
    assert (run / "curve.csv").read_text() == curve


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
    assert read_settings(tmp_path).replace(model="").model_dump() == settings.model_dump()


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
        ({"total_steps": 100}, "total_steps is 2048, not 100"),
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
    path, weights = tmp_path / "weights.npz", ARRAYS.read(finished / "weights.npz")
    for name in "load", "loads":
        monkeypatch.setattr(pickle, name, pytest.fail)
    for write, cause in [
        (lambda: np.savez(path, format=1, **weights, extra=np.array([{}])), "plain arrays"),
        (lambda: path.write_bytes(pickle.dumps(weights)), "plain arrays"),
        (lambda: np.savez(path, format=2, **weights), "has format 2"),
        (lambda: ARRAYS.write(path, weights | {"action_net.bias": np.zeros(3)}), "action_net.bias"),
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
