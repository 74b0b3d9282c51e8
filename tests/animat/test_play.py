from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
import reference
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER, evolved, peer_episodes, random_rows

import rc_gym  # noqa: F401
from evolution import Animat
from rc_gym.kernels.world.rules import OUTCOMES
from rc_gym.task import Task


def act_out(animat, rows, **task):
    env = gym.make("RCPlus-v0", layout=rows, observation="grid", **task)
    observation, info = env.reset(seed=0)
    places, ended = [list(info["position"])], False
    while not ended:
        observation, _, ended, _, info = env.step(animat.act(observation))
        if list(info["position"]) != places[-1]:
            places.append(list(info["position"]))
    return info["outcome"], places[1:]


def test_every_peer_episode_comes_out_of_play_and_of_act():
    assert len(peer_episodes()) == 300
    for episode in peer_episodes():
        animat, expected = Animat(episode["weights"], iota=1), (episode["outcome"], episode["path"])
        play = animat.play(episode["layout"], put_down="water")
        assert (play.outcome, play.path) == expected
        assert act_out(animat, episode["layout"], put_down="water") == expected


@pytest.mark.parametrize(("iota", "put_down"), [(15, "anywhere"), (1, "water"), (40, "water")])
def test_random_and_evolved_animats_agree_with_the_reference_on_all_maps(iota, put_down):
    founders = np.random.default_rng(iota).uniform(-1, 1, (30, 308)).astype(np.float32)
    outcomes = Counter()
    for course, weights in enumerate([*founders, *evolved(), BRIDGE_BUILDER, RAFT_BUILDER]):
        animat = Animat(weights, iota)
        for map_number in range(1, 6):
            rows = random_rows(course, map_number)
            expected = reference.play(weights, rows, iota, put_down)
            play = animat.play(rows, put_down=put_down)
            assert (play.outcome, play.path) == (expected.outcome, expected.path)
            assert play.steps == len(expected.lessons)
            if map_number == course % 5 + 1:
                assert act_out(animat, rows, put_down=put_down) == (play.outcome, play.path)
            outcomes[play.outcome] += 1
    assert set(outcomes) == set(OUTCOMES[1:])


@pytest.mark.parametrize("shape", [(3, 3), (3, 17), (9, 4), (18, 19), (21, 20), (33, 47)])
def test_maps_of_any_shape_agree_with_the_reference(shape):
    random = np.random.default_rng(shape)
    for weights in [*random.uniform(-1, 1, (6, 308)).astype(np.float32), *evolved()[::4]]:
        letters = random.choice(list(".RSWTAB"), shape, p=[0.8, 0.01, 0.1, 0.03, 0.02, 0.02, 0.02])
        letters[random.integers(shape[0]), random.integers(shape[1])] = "@"
        rows = ["".join(row) for row in letters]
        expected, play = (
            reference.play(weights, rows, steps=30),
            Animat(weights).play(rows, steps=30),
        )
        assert (play.outcome, play.path) == (expected.outcome, expected.path)


def test_a_forager_crosses_the_largest_map():
    rows = ["@" + "." * 127, *["." * 128] * 126, "." * 127 + "R"]
    assert Animat(FORAGER).play(rows, steps=200).outcome == "resource"


def test_the_bridge_builder_crosses_maps_2_to_4_and_never_map_5():
    courses = np.arange(200, dtype=np.uint64)
    won = [
        np.mean(Animat(BRIDGE_BUILDER).play_map(Task(), number, courses).outcomes == 1)
        for number in (2, 3, 4, 5)
    ]
    assert min(won[:2]) > 0.95
    assert won[2] > 0.5
    assert won[3] == 0


def test_the_raft_builder_wins_map_5_by_raft():
    outcomes = {Animat(RAFT_BUILDER).play(random_rows(course, 5)).outcome for course in range(50)}
    assert outcomes == {"raft"}


def test_playing_many_courses_equals_playing_each():
    for weights in evolved()[::3]:
        animat, visits = Animat(weights), np.zeros((20, 20), int)
        plays = animat.play_map(Task(), 3, np.arange(20, dtype=np.uint64))
        for course in range(20):
            play = animat.play(random_rows(course, 3))
            assert (OUTCOMES[plays.outcomes[course]], plays.steps[course]) == (
                play.outcome,
                play.steps,
            )
            for x, y in play.path:
                visits[y, x] += 1
        assert np.array_equal(plays.visits, visits)
