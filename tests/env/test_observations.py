"""Observations, wrappers and pictures on maps of every size, against the grid in plain NumPy."""

import gymnasium as gym
import numpy as np
import pytest

from rc_gym import (
    MapCurriculum,
    ProgressReward,
    RaftExpert,
    Task,
    VectorNoveltyBonus,
    VectorProgressReward,
)

MOVES = [(0, 0), (-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]
OWN = [["@...R", ".....", "..T.."], ["@S.WR", "...W.", "...W."], ["@AWW.", ".BWWR", "..WW."]]
TASKS = {
    "published": Task(),
    "tiny": Task(size=5, river_step=0, traps=1, stones=2),
    "odd": Task(size=33, river_step=5, traps=40),
    "largest": Task(size=128, river_step=20, traps=300),
    "own": Task(layouts=OWN),
}
each_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def view_of(grid):
    ((y, x),) = np.argwhere(grid[6])
    padded = np.pad(grid[:10], ((0, 0), (3, 3), (3, 3)))
    padded[6] = np.pad(0 * grid[6], 3, constant_values=1)
    padded[7:] = grid[7:10, :1, :1]
    return padded[:, y : y + 7, x : x + 7]


def features_of(grid, steps_left):
    ((y, x),), (height, width) = np.argwhere(grid[6]), grid.shape[1:]
    numbers = [bit for dx, dy in MOVES for bit in view_of(grid)[:6, 3 + dy, 3 + dx]]
    for plane in grid[:6]:
        dy, dx = (np.argwhere(plane) - (y, x)).T
        order = np.lexsort((dx, dy, abs(dx) + abs(dy), np.maximum(abs(dx), abs(dy))))
        offset = np.array([dx[order[0]], dy[order[0]]] if len(order) else [0, 0])
        numbers += [plane.any(), *offset / (max(height, width) - 1), *np.sign(offset)]
    return np.float32([*numbers, *grid[7:10, 0, 0], x / (width - 1), y / (height - 1), steps_left])


@each_task
def test_each_observation_follows_from_the_grid_through_an_experts_course(task):
    grids, views, features = (
        gym.make("RCPlus-v0", observation=name, **task.task_settings())
        for name in ("grid", "view", "features")
    )
    policy, (grid, _), over = RaftExpert().policy(task, 0), grids.reset(seed=1), False
    while not over:
        grid, _, over, _, info = grids.step(policy(grid[None])[0])
        state = grids.get_state()
        steps_left = 1 - grids.games.records["body"]["steps"][0] / task.steps
        assert np.array_equal(views.set_state(state), view_of(grid))
        assert np.array_equal(features.set_state(state), features_of(grid, steps_left))
    assert info["maps_completed"] == task.map_count
    assert grid in grids.observation_space
    assert views.set_state(state) in views.observation_space


def test_features_do_not_tell_a_rivers_width():
    rivers = (["..W...", "@.W..R", "..W..."], ["..WWW.", "@.WWWR", "..WWW."])
    assert np.array_equal(*(gym.make("RCPlus-v0", layout=rows).reset()[0] for rows in rivers))


@each_task
def test_the_aids_lead_through_any_task(task):
    settings = task.task_settings() | {"observation": "grid"}
    env = ProgressReward(MapCurriculum(gym.make("RCPlus-v0", **settings), window=1, review=0))
    policy, played = RaftExpert().policy(task, 0), []
    for episode in range(task.map_count):
        (grid, _), over, total = env.reset(seed=episode), False, 0
        while not over:
            grid, reward, over, _, info = env.step(policy(grid[None])[0])
            total += reward
        played.append((info["map"], total >= 1))
    assert played == [(number + 1, True) for number in range(task.map_count)]

    envs = VectorProgressReward(gym.make_vec("RCPlus-Animat-v0", 2, **settings), 0)
    envs = VectorNoveltyBonus(envs, 1, "position")
    envs.reset(seed=0)
    _, rewards, *_, info = envs.step(np.ones((2, 67), int))
    assert rewards.min() > 0
    assert envs.counts.reshape(task.shape)[*info["position"].T[::-1]].min() > 0


@each_task
def test_any_task_is_drawn(task, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = {}
    for mode in "ansi", "rgb_array", "human":
        with gym.make("RCPlus-v0", render_mode=mode, **task.task_settings()) as env:
            env.reset(seed=0)
            shown[mode] = env.render()
    *rows, _caption = shown["ansi"].splitlines()
    assert (len(rows), len(rows[0])) == task.shape
    assert shown["rgb_array"].std() > 10
