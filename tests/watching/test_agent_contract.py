"""Agents with memory get the results that they get in the plain env."""

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from evolution import compare
from rc_gym import Agent, BridgeExpert, RaftExpert, Task, evaluate, watch

EAST, UP, DOWN = 7, 4, 5


class Counting(Agent):
    """Walks to the far edge and searches it, by a plain count of its calls."""

    def policy(self, task, seed):
        moves = iter([EAST] * 19 + [UP] * 19 + [DOWN] * 10_000)
        return lambda observations: np.full(len(observations), next(moves))


class Tiring(RaftExpert):
    """Keeps a sum for each row, from map to map, and stands still once it has grown too large."""

    def policy(self, task, seed):
        expert, seen = super().policy(task, seed), 0

        def act(observations):
            nonlocal seen
            seen = seen + observations[:, 1, :10].sum(axis=(1, 2)) + 1
            return np.where(seen < 450, expert(observations), 0)

        return act


class Seated(Agent):
    """Wants the resource in the animat's seat, but only on some of its calls."""

    env_id = "RCPlus-Animat-v0"

    def policy(self, task, seed):
        calls = iter(range(10_000))

        def act(inputs):
            outputs = np.ones((len(inputs), 67), int)
            outputs[:, 1] += next(calls) < 30
            return outputs

        return act


def plain_return(agent, task, course, **settings):
    env = gym.make(agent.env_id, observation=agent.observation, **task.task_settings(), **settings)
    policy, (observation, _) = agent.policy(task, 0), env.reset(options={"course": course})
    total, over = 0, False
    while not over:
        observation, reward, over, _, _ = env.step(policy(observation[np.newaxis])[0])
        total += reward
    return total


@pytest.mark.parametrize("courses", [1, 256, 2500])
def test_a_counter_starts_with_each_course(courses):
    played = evaluate(Counting(), courses, Task(traps=0))
    assert played.success.tolist() == [1, 0, 0, 0, 0]
    assert (sum(played.endings.values()) == courses).all()


@pytest.mark.parametrize(
    ("agent", "task"),
    [(Tiring(), Task()), (Counting(), Task(traps=20)), (Seated(), Task(size=12, river_step=0))],
)
def test_maps_completed_is_the_plain_return_however_many_are_played(agent, task):
    courses = [*range(12), *range(288, 300)]
    expected = [plain_return(agent, task, course) for course in courses]
    assert len(set(expected)) > 1
    assert evaluate(agent, 300, task).maps_completed[courses].tolist() == expected
    assert evaluate(agent, 12, task, 288).maps_completed.tolist() == expected[12:]
    (played,) = compare([agent], 12, task).evaluations[agent.name]
    assert played.maps_completed.tolist() == expected[:12]


def test_play_map_is_an_episode_of_that_map_alone():
    outcomes = Tiring().play_map(Task(), 5, np.arange(300)).outcomes[-10:]
    expected = [plain_return(Tiring(), Task(), course, maps=[5]) for course in range(290, 300)]
    assert np.isin(outcomes, (1, 2)).tolist() == expected and any(expected)


def test_an_undeclared_memoryless_agent_gets_the_same_evaluation():
    class Undeclared(BridgeExpert):
        def policy(self, task, seed):
            return super().policy(task, seed)

    class Renamed(BridgeExpert):
        name = "other"

    assert Renamed.memoryless and not Undeclared.memoryless
    task = Task(steps=24)
    declared, undeclared = (evaluate(kind(), 300, task) for kind in (BridgeExpert, Undeclared))
    assert (declared.won[:, 2] > declared.won[:, 1]).any()  # maps are won after a loss
    for name in "outcomes", "steps", "visits":
        np.testing.assert_array_equal(getattr(declared, name), getattr(undeclared, name))


def test_each_batch_has_a_seed_of_its_own():
    class Chancy(Agent):
        def policy(self, task, seed):
            seeds.append(seed)
            random = np.random.RandomState(seed)
            return lambda observations: random.randint(72, size=len(observations))

    seeds = []
    evaluate(Chancy(), 2100, Task(steps=3), first_course=2**40)
    assert len(set(seeds)) == len(seeds) > 1


def test_watching_takes_the_evaluators_steps(tmp_path):
    task = Task(size=7, river_step=0, traps=0, stones=0, steps=11)

    class Once(Agent):
        def policy(self, task, seed):
            moves = iter([EAST] * 6 + [UP] * 4 + [EAST, DOWN] * 40)
            return lambda observations: np.full(len(observations), next(moves))

    played = evaluate(Once(), 6, task)
    assert played.maps_completed.any()
    shown = np.arange(5) <= played.maps_completed[:, np.newaxis]
    watch(Once(), tmp_path / "a.gif", task, courses=6)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == (played.steps + 1)[shown].sum()
