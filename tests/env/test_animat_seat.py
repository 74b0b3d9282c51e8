import gymnasium as gym
import numpy as np
import pytest
from animats import BRIDGE_BUILDER, RAFT_BUILDER, evolved, peer_episodes, random_rows

from evolution import Animat
from rc_gym.errors import InputError


def play_in_seat(animat, rows, **keywords):
    env = gym.make("RCPlus-Animat-v0", layout=rows, iota=animat.iota, **keywords)
    inputs, info = env.reset()
    path, terminated = [list(info["position"])], False
    while not terminated:
        inputs, _, terminated, _, info = env.step(animat.outputs(inputs) + 1)
        if list(info["position"]) != path[-1]:
            path.append(list(info["position"]))
    return path[1:], info["outcome"]


def test_all_peer_episodes_come_out():
    assert len(peer_episodes()) == 300
    for episode in peer_episodes():
        animat = Animat(episode["weights"], iota=1)
        played = play_in_seat(animat, episode["layout"], put_down="water")
        assert played == (episode["path"], episode["outcome"])


def test_the_seat_plays_as_evolution_does_with_rafts_too():
    outcomes = set()
    for course, weights in enumerate([RAFT_BUILDER, BRIDGE_BUILDER, *evolved()[:8]]):
        for map_number in range(1, 6):
            animat, rows = Animat(weights), random_rows(course, map_number)
            play = animat.play(rows)
            assert play_in_seat(animat, rows) == (play.path, play.outcome)
            outcomes.add(play.outcome)
    assert outcomes >= {"resource", "raft", "timeout"}


def test_phases_alternate_and_only_moves_count():
    env = gym.make("RCPlus-Animat-v0", steps=3)
    assert env.reset()[1]["phase"] == "attractions"
    steps = [env.step(np.ones(67, int)) for _ in range(6)]
    assert [info["phase"] for *_, info in steps] == ["hands", "attractions"] * 3
    assert [terminated for _, _, terminated, _, _ in steps] == [False] * 5 + [True]
    assert steps[-1][4]["outcome"] == "timeout"


@pytest.mark.parametrize("action", [np.full(67, -1), np.full(67, 3), np.ones(67), [1] * 66, 0])
def test_a_wrong_action_is_refused(action):
    env = gym.make("RCPlus-Animat-v0")
    env.reset()
    with pytest.raises(InputError, match="action"):
        env.step(action)


def test_a_wrong_iota_is_named():
    with pytest.raises(InputError, match="iota cannot be 0"):
        gym.make("RCPlus-Animat-v0", iota=0)
