"""Single animats, and the evaluator."""

import functools
import itertools
from collections.abc import Iterator

import gymnasium as gym

from evolution.agents import load_agent
from evolution.animat import Animat
from evolution.benchmark.envs import random_layout
from evolution.benchmark.timing import Bench, Timing, cpu_trial
from rc_gym.evaluation import evaluate
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.placing import MAPS


def animats(bench: Bench) -> Iterator[Timing]:
    """The shipped bridge builder, on enough layouts that it remembers none of them."""
    animat = load_agent("bridge")
    assert isinstance(animat, Animat)
    for side in (20, 64):
        layouts = [random_layout(side, seed) for seed in range(50)]
        play = functools.partial(_play_next, animat, itertools.cycle(layouts))
        yield bench.time(f"play, {side} x {side}", "map", cpu_trial(play, calls=bench.scaled(50)))
        seen = [planes for rows in layouts[:20] for planes in _observations(animat, rows)]
        act = functools.partial(_act_next, animat, itertools.cycle(seen))
        yield bench.time(f"act, {side} x {side}", "step", cpu_trial(act, calls=len(seen)))


def evaluation(bench: Bench) -> Iterator[Timing]:
    for name in ("bridge", "expert", "ppo"):
        agent = load_agent(name)
        for courses in (bench.scaled(1000), bench.scaled(10_000)):
            trial = cpu_trial(functools.partial(evaluate, agent, courses), courses * MAPS)
            yield bench.time(f"evaluate {name}, {courses:,} courses", "map", trial)


def _play_next(animat: Animat, layouts: Iterator[list[str]]) -> None:
    animat.play(next(layouts))


def _act_next(animat: Animat, observations: Iterator[Array]) -> None:
    animat.act(next(observations))


def _observations(animat: Animat, rows: list[str]) -> Iterator[Array]:
    env = gym.make("RCPlus-v0", layout=rows, observation="grid", **animat.task.task_settings())
    observation, over = env.reset()[0], False
    while not over:
        yield observation
        observation, _, over, _, _ = env.step(animat.act(observation))
