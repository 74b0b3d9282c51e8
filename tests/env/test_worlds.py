"""Other sizes, other rivers, and courses of one's own maps."""

import gymnasium as gym
import numpy as np
import pytest
import reference
from animats import BRIDGE_BUILDER, RAFT_BUILDER, random_rows
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from evolution import Animat
from rc_gym import InputError, Task
from rc_gym.kernels.world.rules import OUTCOMES

COURSE = [["@...R", ".....", "..T.."], ["@S.WR", "...W.", "...W."], ["@AWW.", ".BWWR", "..WW."]]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(3, 128), st.integers(0, 9), st.integers(0, 40), st.integers(1, 5))
def test_a_map_of_any_size_holds_what_the_task_says(size, river_step, traps, number):
    assume((size - 2 - 4 * river_step) * size > traps + 22)
    task = Task(size=size, river_step=river_step, traps=traps)
    letters = np.array([list(row) for row in random_rows(7, number, task)])
    width, bank = (number - 1) * river_step, size - 2 - 4 * river_step
    counts = {"T": traps, "S": max(20 - 5 * width, 0), "W": width * size} | dict.fromkeys("AB@R", 1)
    assert letters.shape == (size, size)
    assert {letter: np.sum(letters == letter) for letter in counts} == counts
    assert (letters[:, bank : bank + width] == "W").all()
    assert not np.isin(letters[:, bank:], list("SAB@")).any()
    assert "@" in letters[:, 0] and "R" in letters[:, -1]


def test_a_bank_with_no_cell_to_spare_is_laid_out():
    task = Task(size=7, traps=0, stones=4)
    assert sorted(row[0] for row in random_rows(0, 1, task)) == sorted("SSSSAB@")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"size": 129}, "size cannot be 129"),
        ({"river_step": 5}, "size must be at least 23, not 20"),
        ({"size": 7, "traps": 1, "stones": 4}, "need 7 cells, but .* has 6"),
        ({"layouts": COURSE * 2}, "at most 5 maps, not 6"),
        ({"layouts": [COURSE[0], ["@.R"] + ["..."] * 2]}, "one size, not 5 x 3 and 3 x 3"),
        ({"layouts": [["..R"] * 3]}, "no start"),
    ],
)
def test_a_task_that_cannot_be_laid_out_is_refused(asked, cause):
    with pytest.raises(InputError, match=cause):
        gym.make("RCPlus-v0", **asked)


def test_the_steps_follow_the_size_unless_they_are_given():
    assert [Task(size=size).steps for size in (10, 20, 64)] == [100, 100, 320]
    assert Task().replace(size=64).steps == 320
    assert Task(steps=100).replace(size=64).steps == 100
    assert (
        Animat(RAFT_BUILDER, task=Task(**Task().task_settings())).task.replace(size=64).steps == 320
    )


@pytest.mark.parametrize("task", [Task(size=13), Task(size=31, river_step=2), Task(layouts=COURSE)])
@pytest.mark.parametrize("weights", [BRIDGE_BUILDER, RAFT_BUILDER], ids=["bridge", "raft"])
def test_the_kernel_the_env_and_the_reference_agree(task, weights):
    animat = Animat(weights, task=task)
    for number in range(1, task.map_count + 1):
        expected = reference.play(weights, random_rows(3, number, task), steps=task.steps).outcome
        assert OUTCOMES[animat.play_map(task, number, [3]).outcomes[0]] == expected
        env = gym.make("RCPlus-v0", observation="grid", maps=[number], **task.task_settings())
        (observation, info), over = env.reset(options={"course": 3}), False
        while not over:
            observation, _, over, _, info = env.step(animat.act(observation))
        assert info["outcome"] == expected


def test_own_maps_are_kept_as_text_and_played_in_order(tmp_path):
    (tmp_path / "first.txt").write_bytes("\r\n".join(COURSE[0]).lower().encode("utf-8-sig"))
    task = Task(layouts=[tmp_path / "first.txt", *COURSE[1:]])
    assert task == Task(layouts=COURSE) == Task(**task.task_settings())
    assert [random_rows(0, number, task) for number in (1, 2, 3)] == COURSE
