"""The rules, played out on drawn boards through the env."""

import gymnasium as gym
import numpy as np
import pytest
from animats import random_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from rc_gym.baselines.experts import BridgeExpert, RaftExpert
from rc_gym.layout import parse_layout
from rc_gym.task import Task

STAY, LEFT, UP, DOWN, RIGHT = 0, 2, 4, 5, 7
STONE, A, B = 9, 18, 36


def play(row, actions, **keywords):
    """Play on a middle row between two of grass. Returns the env and the last step."""
    grass = "." * len(row)
    env = gym.make("RCPlus-v0", layout=[grass, row, grass], render_mode="ansi", **keywords)
    env.reset()
    *earlier, last = (env.step(action) for action in actions)
    assert not any(reward or terminated for _, reward, terminated, _, _ in earlier)
    return env, last


@pytest.mark.parametrize(
    ("row", "actions", "outcome"),
    [
        ("@R.", [RIGHT], "resource"),
        ("@T.", [RIGHT], "trap"),
        ("@W.", [RIGHT], "water"),
        ("@SWR", [RIGHT + STONE, RIGHT + STONE, RIGHT], "resource"),
        ("@SWR", [RIGHT + STONE, RIGHT], "water"),
        ("@ABW", [RIGHT + A, RIGHT + B, RIGHT + A + B], "raft"),
        ("@ABW", [RIGHT + A, RIGHT + B, RIGHT + A], "water"),
        ("@SABW", [RIGHT + STONE, RIGHT + A, RIGHT + B, RIGHT + STONE + A + B], "raft"),
        ("@..", [STAY] * 100, "timeout"),
        ("@R.", [STAY] * 99 + [RIGHT], "resource"),
    ],
)
def test_each_way_to_end_a_map(row, actions, outcome):
    _, (_, reward, terminated, truncated, info) = play(row, actions)
    won = outcome in ("resource", "raft")
    assert (info["outcome"], reward, info["maps_completed"]) == (outcome, won, won)
    assert (terminated, truncated) == (True, False)


def test_moves_are_numbered_in_the_order_of_the_scan():
    ends = [play(".@.", [move])[1][4]["position"] for move in range(9)]
    assert ends == [(1, 1), (0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)]


def test_a_move_off_the_grid_is_a_stay():
    env, (*_, info) = play("@..", [UP, UP, LEFT, 6])
    assert info["position"] == (0, 0)
    assert env.snapshot().trail == ((0, 1), (0, 0))


@pytest.mark.parametrize(("put_down", "row"), [("anywhere", "..S@"), ("water", "...@")])
def test_where_a_stone_may_be_put_down(put_down, row):
    env, _ = play("@S..", [RIGHT + STONE, RIGHT + STONE, RIGHT], put_down=put_down)
    assert env.render().splitlines()[1] == row


def test_text_shows_bridges_piles_and_hands():
    actions = [RIGHT + A, RIGHT + STONE, RIGHT + A + B, RIGHT + STONE, RIGHT + B, RIGHT]
    env, _ = play("@ASSWB.R", actions)
    assert env.render() == "........\n...*=.@R\n........\nstep 6/100, carrying B\n"


@pytest.mark.parametrize(
    ("env_id", "keywords", "expert", "maps"),
    [
        ("RCPlus-v0", {}, RaftExpert, [1, 2, 3, 4, 5]),
        ("RCPlus-v0", {"maps": [5, 2]}, RaftExpert, [5, 2]),
        ("RCPlus-Map3-v0", {}, RaftExpert, [3]),
        ("RC-v0", {}, BridgeExpert, [1, 2, 3, 4]),
    ],
)
def test_a_course_is_its_maps_in_order(env_id, keywords, expert, maps):
    env = gym.make(env_id, observation="grid", render_mode="ansi", **keywords)
    task = Task(raft_parts=env_id != "RC-v0")
    policy = expert().policy(task, 0)
    grid, _ = env.reset(options={"course": 2**64 - 1})
    for completed, map_number in enumerate(maps, 1):
        rows = random_rows(2**64 - 1, map_number, task)
        assert env.render().splitlines()[:20] == rows
        assert not grid[7:10].any()
        trail, info = [parse_layout(rows).start], {}
        while "outcome" not in info:
            grid, reward, terminated, _, info = env.step(policy(grid[None])[0])
            trail.append(info["position"])
        assert (reward, info["map"], info["maps_completed"]) == (1, map_number, completed)
        assert terminated == (completed == len(maps))

        ended = env.snapshot()
        assert (ended.map_number, ended.outcome) == (map_number, info["outcome"])
        assert (ended.trail, ended.steps) == (tuple(trail), len(trail) - 1)
        assert np.array_equal(ended.start_cells, parse_layout(rows).cells)
        assert ended.cells[ended.position[::-1]] == {"resource": 1, "raft": 52}[ended.outcome]


def expected_features(snapshot):
    cells, (x, y) = snapshot.cells, snapshot.position
    height, width = cells.shape
    moves = [(0, 0)] + [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    padded = np.pad(cells, 1)
    features = [padded[y + dy + 1, x + dx + 1] >> bit & 1 for dx, dy in moves for bit in range(6)]
    for bit in range(6):
        offsets = (np.argwhere(cells >> bit & 1) - (y, x)).tolist()
        offsets.sort(key=lambda offset: (max(map(abs, offset)), sum(map(abs, offset))))
        dy, dx = offsets[0] if offsets else (0, 0)
        span = max(height, width) - 1
        features += [bool(offsets), dx / span, dy / span, np.sign(dx), np.sign(dy)]
    features += [snapshot.carried >> bit & 1 for bit in range(3)]
    return [*features, x / (width - 1), y / (height - 1), 1 - snapshot.steps / snapshot.step_limit]


def expected_grid(snapshot):
    grid = np.zeros((11, *snapshot.cells.shape), int)
    grid[:6] = snapshot.cells >> np.arange(6)[:, None, None] & 1
    grid[6][snapshot.position[::-1]] = 1
    grid[7:10] = snapshot.carried >> np.arange(3)[:, None, None] & 1
    grid[10] = min(255, snapshot.step_limit - snapshot.steps)
    return grid


def expected_inputs(snapshot):
    cell = snapshot.cells[snapshot.position[::-1]]
    return [cell == 0, *(cell >> np.arange(6) & 1), *(snapshot.carried >> np.arange(3) & 1)]


def census(snapshot):
    """How many there are of each kind of object, on the map or carried."""
    counts = (snapshot.cells.reshape(-1, 1) >> np.arange(6) & 1).sum(axis=0)
    counts[[1, 4, 5]] += snapshot.carried >> np.arange(3) & 1
    return counts


@st.composite
def crowded_layouts(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(3, 9)), draw(st.integers(3, 9))
    letters = random.choice(list(".SABWTR"), shape, p=[0.3, 0.36, 0.1, 0.1, 0.1, 0.02, 0.02])
    letters.flat[random.integers(letters.size)] = "@"
    return list(map("".join, letters))


@pytest.mark.parametrize(
    ("observation", "expected"),
    [("features", expected_features), ("grid", expected_grid), ("inputs", expected_inputs)],
)
@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    layout=st.none() | crowded_layouts(),
    seed=st.integers(0, 2**32),
    put_down=st.sampled_from(["anywhere", "water"]),
    steps=st.sampled_from([7, 100, 300]),
)
def test_random_play_conserves_objects_and_is_observed_truly(
    observation, expected, layout, seed, put_down, steps
):
    maps = None if layout else [seed % 5 + 1]
    env = gym.make(
        "RCPlus-v0",
        layout=layout,
        maps=maps,
        observation=observation,
        put_down=put_down,
        steps=steps,
    )
    history = [(env.reset(seed=seed)[0], env.snapshot())]
    terminated = False
    for action in np.random.default_rng(seed).integers(72, size=60):
        if terminated:
            seen, terminated = env.reset()[0], False
        else:
            seen, _, terminated, _, _ = env.step(action)
            lost = (census(history[-1][1]) - census(env.snapshot())).tolist()
            assert lost in ([0, 0, 0, 0, 0, 0], [0, 1, 1, 0, 0, 0])
        history.append((seen, env.snapshot()))
    # Checked only now, so that a later step's writing into an earlier observation would show.
    for seen, snapshot in history:
        assert seen in env.observation_space
        np.testing.assert_allclose(seen, expected(snapshot), atol=1e-6)
