"""Agents from outside: in a file, from SB3, and with a background."""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from rcplus import compare as compare_command
from rcplus import evaluate as evaluate_command
from rcplus import watch as watch_command
from sb3_contrib import QRDQN, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from evolution import compare, load_agent
from evolution.agent_files import file_named_by
from rc_gym import Agent, Background, InputError, RaftExpert, SB3Agent, Task, evaluate

SMALL = Task(size=7, traps=5, stones=2, stones_per_width=0, river_step=0, steps=12)
MINE = """\
from __future__ import annotations
from dataclasses import dataclass
import numpy as np
from rc_gym import Agent, Background
from my_neighbour import EAST

@dataclass
class Eastward(Agent):
    move: int = EAST
    def policy(self, task, seed):
        return lambda observations: np.full(len(observations), self.move)

class Faulty(Agent):
    def policy(self, task, seed):
        return lambda observations: 1 / 0

def seeds():
    agents = [Eastward(), Eastward(0)]
    for seed, agent in enumerate(agents):
        agent.background = Background("walking", seed, aids="=a compass")
    return agents

ready = Eastward()
number = 3
if __name__ == "__main__":
    raise SystemExit("ran as a script")
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("mine.py").write_text(MINE, "utf-8-sig", newline="\r\n")
    Path("my_neighbour.py").write_text("EAST = 7")


def test_a_file_names_a_class_an_agent_or_a_list(capsys):
    assert [load_agent(f"mine.py:{name}").name for name in ("Eastward", "ready")] == [
        "Eastward",
        "ready",
    ]
    evaluate_command.main(["mine.py:Eastward", "--courses", "200", "--traps", "0"])
    won = pd.read_csv("evaluations/Eastward.csv")["resource"]
    assert 0 < won[0] < 30 and not won[1:].any()
    compare_command.main(["mine.py:seeds", "mine.py:ready", "mine.py:seeds", "--courses", "5"])
    assert "Aids: =a compass" in capsys.readouterr().out
    summary = pd.read_csv("comparison/summary.csv", index_col=0)
    assert summary["runs"].to_dict() == {"seeds": 2, "ready": 1}
    assert summary["aids"]["seeds"] == "'=a compass"


@pytest.mark.parametrize(
    ("spec", "file"),
    [
        (r"C:\my agents\a.py:Name", r"C:\my agents\a.py"),
        ("C:/a.PY:Name:greedy", "C:/a.PY"),
        (r"C:\runs\ppo:greedy", None),
        (r"C:\a.py\run", None),
    ],
)
def test_a_drive_letter_and_greedy_are_no_names(spec, file):
    assert file_named_by(spec) == (file and Path(file))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mine.py", "name the agent in it"),
        ("yours.py:A", "yours.py: no such file"),
        ("mine.py:Westward", "defines no 'Westward'"),
        ("mine.py:number", "gives a int, not an Agent"),
        ("mine.py:Agent", "cannot be made with no arguments"),
        ("mine.py:seeds", "gives 2 agents"),
        ("mine.py:ready:greedy", "only a trained RL agent"),
        ("syntax.py:A", r"^syntax.py, line 2: SyntaxError: "),
        ("imports.py:A", r"^imports.py, line 1: ModuleNotFoundError: No module named 'absent'$"),
    ],
)
def test_a_fault_in_loading_is_one_line(spec, cause):
    Path("syntax.py").write_text("\nclass A(:\n")
    Path("imports.py").write_text("import absent")
    with pytest.raises(InputError, match=cause):
        load_agent(spec)


@pytest.mark.parametrize("command", [evaluate_command, compare_command, watch_command])
def test_a_fault_in_play_is_one_line(command):
    with pytest.raises(
        InputError, match=r"^mine.py, line 15: ZeroDivisionError: division by zero$"
    ):
        command.main(["mine.py:Faulty", "--out", "a.gif"])


def one_env(wrap=lambda env: env, env_id="RCPlus-v0", **settings):
    return DummyVecEnv([lambda: wrap(gym.make(env_id, **SMALL.task_settings(), **settings))])


def normalized(env):
    env = VecNormalize(env, training=False)
    env.obs_rms.mean += np.linspace(-1, 1, len(env.obs_rms.mean))
    return env


@pytest.mark.parametrize(
    ("algorithm", "make_env", "memoryless"),
    [
        (PPO, one_env, True),
        (DQN, lambda: one_env(observation="inputs"), True),
        (QRDQN, lambda: one_env(gym.wrappers.FlattenObservation, observation="grid"), True),
        (PPO, lambda: one_env(env_id="RCPlus-Animat-v0"), True),
        (RecurrentPPO, one_env, False),
        (PPO, lambda: VecFrameStack(one_env(observation="view"), 3, "first"), False),
        (PPO, lambda: VecFrameStack(one_env(), 5), False),
        (PPO, lambda: VecFrameStack(one_env(observation="grid"), 2), False),
        (PPO, lambda: VecFrameStack(one_env(observation="grid"), 2, "first"), False),
        (PPO, lambda: one_env(lambda env: gym.wrappers.FrameStackObservation(env, 3)), False),
        (PPO, lambda: normalized(VecFrameStack(one_env(), 2)), False),
        (PPO, lambda: VecFrameStack(normalized(one_env()), 2), False),
    ],
)
def test_a_model_acts_as_under_its_own_wrappers(algorithm, make_env, memoryless):
    env, kind = make_env(), "MlpLstmPolicy" if algorithm is RecurrentPPO else "MlpPolicy"
    small = {"buffer_size": 10} if algorithm in (DQN, QRDQN) else {"n_steps": 64}
    model = algorithm(kind, env, seed=1, **small)
    agent = SB3Agent(model, task=SMALL, greedy=True)
    assert agent.memoryless == memoryless
    played = evaluate(agent, 6)
    plain = gym.make(agent.env_id, observation=agent.observation, **SMALL.task_settings())
    for course in range(6):
        env.set_options({"course": course})
        wrapped, state, done, total = env.reset(), None, False, 0
        policy, (seen, _) = agent.policy(SMALL, 0), plain.reset(options={"course": course})
        while not done:
            action, state = model.predict(wrapped, state, deterministic=True)
            np.testing.assert_array_equal(policy(seen[np.newaxis]), action)
            wrapped, _, (done,), _ = env.step(action)
            seen, reward, _, _, _ = plain.step(action[0])
            total += reward
        assert played.maps_completed[course] == total


def test_a_saved_model_comes_through_a_file_and_leaves_torchs_generator_alone():
    RecurrentPPO("MlpLstmPolicy", one_env(), n_steps=16, batch_size=16).learn(16).save("model")
    for spec in "model.zip", "model", "model.zip:greedy":
        with pytest.raises(InputError, match=r"SB3Agent\(PPO.load\(path\)\).*file.py:agent"):
            load_agent(spec)
    Path("saved.py").write_text(
        "import rc_gym, sb3_contrib\n"
        "agent = rc_gym.SB3Agent(sb3_contrib.RecurrentPPO.load('model'))"
    )
    sampled, greedy = load_agent("saved.py:agent"), load_agent("saved.py:agent:greedy")
    assert (sampled.manner, greedy.name) == ("sampled", "RecurrentPPO:greedy")
    before = torch.get_rng_state()
    first, again, likeliest = (evaluate(agent, 20, SMALL) for agent in (sampled, sampled, greedy))
    assert torch.equal(before, torch.get_rng_state())
    assert np.array_equal(first.visits, again.visits)
    assert not np.array_equal(first.visits, likeliest.visits)


def test_each_row_of_a_dqn_explores_on_its_own():
    model = DQN("MlpPolicy", env := one_env(), buffer_size=10)
    model.exploration_rate, seen = 0.25, env.reset().repeat(2000, axis=0)
    actions = SB3Agent(model, task=SMALL).policy(SMALL, 0)(seen)
    assert 0.2 < np.mean(actions != model.predict(seen, deterministic=True)[0]) < 0.3


def test_a_model_that_fits_no_env_is_refused():
    with pytest.raises(InputError, match="load it first"):
        SB3Agent("model.zip")
    with pytest.raises(InputError, match="give the task that it trained on"):
        SB3Agent(PPO("MlpPolicy", one_env(observation="grid")))


class Outsider(RaftExpert):
    def __init__(self, name, *background, **more):
        self.name, self.background = name, Background(*background, **more)


def test_outside_agents_are_pooled_with_their_aids_and_curves():
    Path("curve.csv").write_text("Steps;Maps_completed\r\n3000;4.5\r\n\r\n1000;1\r\n", "utf-8-sig")
    timed = {"steps": [10, 1000], "maps_completed": [0, 5], "cpu_seconds": [1, 8]}
    agents = [
        Outsider("first", "my method", 1, "a map", "curve.csv"),
        Outsider("second", "my method", 2, "a map", timed),
        Outsider("unaided", "my method", 1, "none"),
        Outsider("unseeded", "my method", aids="none"),
    ]
    comparison = compare(agents, 3)
    summary = comparison.summary()
    assert summary["runs"].to_dict() == {"my method": 2, "unaided": 1, "unseeded": 1}
    assert summary.loc["my method", ["aids", "steps", "cpu_seconds"]].tolist() == ["a map", 2000, 8]
    assert len(comparison.save("out")) == 5


@pytest.mark.parametrize(
    ("agents", "cause"),
    [
        ([Outsider("a", "m", 1), Outsider("b", "m", 1)], "a and b have one method and the same"),
        ([Outsider("a", "m", curve={"step": [1], "maps_completed": [2]})], "a: a learning curve"),
        ([Outsider("a", "m", curve=7)], "a: a learning curve"),
        ([Agent], "an agent cannot be"),
    ],
)
def test_a_wrong_background_is_named(agents, cause):
    with pytest.raises(InputError, match=cause):
        compare(agents, 1)
