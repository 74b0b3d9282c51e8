"""The envs, their frames and training on them, against MiniGrid if it is installed."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np

from evolution.benchmark.timing import Bench, Timing, Trial, cpu_trial
from rc_gym.wrappers import VectorProgressReward

_MINIGRID, _MINIGRID_SIDE = "minigrid:MiniGrid-LavaCrossingS11N5-v0", 11
_ROLLOUT = 256 * 32


def random_layout(side: int, seed: int = 0) -> list[str]:
    """A square map with a river. A side of 64 gives ten times the usual cells."""
    cells = np.random.default_rng(seed).choice(list(".ST"), (side, side), p=[0.93, 0.05, 0.02])
    cells[:, side * 7 // 10] = "W"
    cells[0, :3], cells[-1, -1] = list("@AB"), "R"
    return ["".join(row) for row in cells]


def steps(bench: Bench) -> Iterator[Timing]:
    """Random actions drawn beforehand, with resets included."""
    baseline = None
    if find_spec("minigrid"):
        baseline = "MiniGrid", _step_trial(gym.make(_MINIGRID), bench.scaled(2000))
    singles = {
        "RCPlus-v0": gym.make("RCPlus-v0"),
        "RCPlus-v0, 64 x 64 map": gym.make("RCPlus-v0", layout=random_layout(64)),
        "RCPlus-v0, grid observation": gym.make("RCPlus-v0", observation="grid"),
        "RCPlus-Animat-v0": gym.make("RCPlus-Animat-v0"),
    }
    for name, env in singles.items():
        yield bench.time(name, "step", _step_trial(env, bench.scaled(20_000)), baseline)
    for name, count in (("RCPlus-v0", 1024), ("RCPlus-v0", 10_240), ("RCPlus-Animat-v0", 1024)):
        trial = _vector_trial(gym.make_vec(name, count), bench.scaled(200))
        yield bench.time(f"{name}, {count:,} vector envs", "step", trial, baseline)


def frames(bench: Bench) -> Iterator[Timing]:
    """`rgb_array` frames during random play, with MiniGrid's tiles sized for as many pixels."""
    for name, layout in (("frame", None), ("frame, 64 x 64 map", random_layout(64))):
        env = gym.make("RCPlus-v0", render_mode="rgb_array", layout=layout)
        trial, baseline = _frame_trial(env, bench.scaled(200)), None
        if find_spec("minigrid"):
            tile = int((np.size(env.render()) / 3) ** 0.5 / _MINIGRID_SIDE)  # type: ignore[arg-type]
            other = gym.make(_MINIGRID, render_mode="rgb_array", tile_size=tile)
            baseline = "MiniGrid", _frame_trial(other, bench.scaled(200))
        yield bench.time(name, "frame", trial, baseline)


def training(bench: Bench) -> Iterator[Timing]:
    """PPO on one thread, collecting and learning. It needs the `rl` extra and MiniGrid."""
    if not (find_spec("stable_baselines3") and find_spec("minigrid")):
        return
    import torch
    from minigrid.wrappers import ImgObsWrapper
    from stable_baselines3 import PPO

    from rc_gym.baselines.training import train
    from rc_gym.baselines.vec_env import RCPlusVecEnv

    total = bench.scaled(30) * _ROLLOUT

    def run() -> None:
        train(tempfile.mkdtemp(dir=bench.scratch), total_steps=total, reward="progress")

    torch.set_num_threads(1)
    ours = cpu_trial(run, total)
    images = ImgObsWrapper(gym.make(_MINIGRID))  # type: ignore[no-untyped-call]
    flat = gym.wrappers.FlattenObservation(images)
    model = PPO("MlpPolicy", flat, seed=0, device="cpu")
    stock = cpu_trial(lambda: model.learn(model.n_steps), model.n_steps)
    yield bench.time(
        "train, PPO with the progress reward", "step", ours, ("PPO on MiniGrid", stock)
    )

    env = RCPlusVecEnv("RCPlus-v0", 256, wrappers=[VectorProgressReward], full_infos=False)
    env.reset()
    actions = itertools.cycle(np.random.default_rng(0).integers(72, size=(200, 256)))
    alone = cpu_trial(lambda: env.step(next(actions)), 256, bench.scaled(1000))
    yield bench.time("its VecEnv alone", "step", alone, ("training", ours))


def _actions(env: Any, count: int) -> list[Any]:
    env.reset(seed=0)
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(count)]


def _step_trial(env: gym.Env[Any, Any], count: int) -> Trial:
    actions = _actions(env, count)

    def run() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return cpu_trial(run, count)


def _vector_trial(env: gym.vector.VectorEnv[Any, Any, Any], count: int) -> Trial:
    actions = itertools.cycle(_actions(env, count))
    return cpu_trial(lambda: env.step(next(actions)), env.num_envs, count)


def _frame_trial(env: gym.Env[Any, Any], count: int) -> Trial:
    actions = _actions(env, count)

    def trial() -> float:
        spent = 0.0
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
            start = time.process_time()
            env.render()
            spent += time.process_time() - start
        return spent / count

    trial()
    return trial
