import itertools
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import reference
from animats import RAFT_BUILDER, evolved, random_rows

from evolution import Animat
from evolution.kernels.numerics import log, tanh
from rc_gym.errors import InputError
from rc_gym.kernels.jit.lanes import load, store
from rc_gym.task import Task


def test_tanh_is_within_a_millionth_and_below_one():
    @numba.njit
    def apply(values):
        for start in range(0, values.size, 16):
            store(values, start, tanh(load(values, start)))
        return values

    x = np.append(np.linspace(-12, 12, 1_599_997), [0, 1e30, -np.inf]).astype(np.float32)
    assert np.abs(apply(x.copy()) - np.tanh(x.astype(float))).max() < 1e-6
    assert np.abs(apply(x.copy())).max() < 1


def test_log_agrees_with_libm():
    for x in [1.0, 1 - 1 / 308, *np.geomspace(1e-300, 1e300, 999)]:
        assert log(x) == pytest.approx(math.log(x), rel=1e-14)


def test_outputs_agree_with_the_reference_for_every_input():
    inputs = np.array(list(itertools.product((0, 1), repeat=10)))
    for weights in evolved()[::8]:
        expected = [reference.resolve(reference.forward(weights, row)) for row in inputs]
        assert np.array_equal(Animat(weights).outputs(inputs), expected)


def test_an_animat_survives_a_file_and_a_pickle(tmp_path):
    animat = Animat(evolved()[0], iota=1, task=Task(put_down="water", traps=3))
    animat.save(tmp_path / "a.json")
    for copy in (Animat.load(tmp_path / "a.json"), pickle.loads(pickle.dumps(animat))):
        assert np.array_equal(copy.weights, animat.weights)
        assert (copy.iota, copy.task) == (1, animat.task)
        assert copy.play(random_rows(0, 2)) == animat.play(random_rows(0, 2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "needs a newer rc-gym"),
        ({"format": "other"}, "not an animat"),
        ({"weights": [0] * 307}, "308 numbers, not 307"),
        ({"weights": [math.nan] * 308}, "not nan"),
        ({"weights": ["x"] * 308}, "array of numbers"),
        ({"iota": -1}, "iota cannot be -1"),
        ({"task": {"trap": 1}}, "unknown option 'trap'"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, change, message):
    path = tmp_path / "a.json"
    Animat(RAFT_BUILDER).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"a.json: .*{message}"):
        Animat.load(path)


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        (np.zeros(85), 'observation="grid"'),
        (np.ones((20, 20, 11)), r"shape \(20, 20, 11\)"),
        (np.zeros((11, 20, 20)), "no position"),
        (np.ones((11, 3, 129)), "at most 128"),
    ],
)
def test_a_wrong_observation_is_refused(observation, message):
    with pytest.raises(InputError, match=message):
        Animat(RAFT_BUILDER).act(observation)


def test_threads_may_share_an_animat():
    animat, courses = Animat(RAFT_BUILDER), np.arange(5000)

    def steps(map_number):
        return animat.play_map(animat.task, map_number, courses).steps

    alone = list(map(steps, range(2, 6)))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(steps, range(2, 6))), alone)
