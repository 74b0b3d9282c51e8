"""What release 0.1.0 stored opens, and goes on as that release would have."""

import json
import shutil

import numpy as np
import pytest
from animats import DATA
from study_tools import results

from evolution import (
    Animat,
    Config,
    TeacherRule,
    evolve,
    load_population,
    read_study,
    run_study,
    write_report,
)
from evolution.study import evolving
from rc_gym import load_model, train
from rc_gym.baselines.curves import read_curve
from rc_gym.baselines.training_settings import ARRAYS
from rc_gym.errors import InputError
from rc_gym.storage.settings import as_stored
from rc_gym.task import Task

RELEASE = DATA / "release-0.1"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(evolving, "_draw", lambda folder: None)
    return shutil.copytree(RELEASE / "stored", tmp_path / "stored")


def assert_continued(folder):
    expected, found = results(RELEASE / "continued" / folder.name), results(folder)
    assert expected
    assert {name: found[name] for name in expected} == expected


def test_finished_work_opens_and_is_left_as_it_is(stored):
    evolve(stored / "run", quiet=True)
    run_study(stored / "study", workers=1, quiet=True)
    assert read_study(stored / "study", stored / "run", stored / "custom").complete
    assert load_population(stored / "run").tournaments == 1500
    animat = Animat.load(stored / "animat.json")
    assert animat.weights.tolist() == json.loads((stored / "animat.json").read_text())["weights"]
    assert animat.play(["@.R", "...", "..."]).steps
    assert results(stored) == results(RELEASE / "stored")


def test_runs_and_a_study_go_on(stored):
    rule = TeacherRule.from_file(stored / "rule.py")
    assert_continued(evolve(stored / "run", tournaments=2000, quiet=True))
    assert_continued(evolve(stored / "custom", tournaments=600, teacher_rule=rule, quiet=True))
    assert_continued(
        run_study(stored / "study", populations=2, tournaments=600, workers=1, quiet=True)
    )


def test_its_report_is_replaced(stored):
    for name in "fittest", "none":
        shutil.rmtree(stored / "study" / name)  # so that there is little to draw
    (stored / "study/summary.csv").unlink()
    write_report(stored / "study", out=stored / "report")
    assert "fittest,0,1," in (stored / "report/conditions.csv").read_text()


def test_ppo_goes_on(stored):
    train(stored / "ppo")
    found, expected, before = (
        ARRAYS.read(folder / "ppo/weights.npz")
        for folder in (stored, RELEASE / "continued", RELEASE / "stored")
    )
    # Another CPU rounds differently, but by far less than another schedule would move a weight.
    assert max(np.abs(expected[name] - before[name]).max() for name in expected) > 3e-3
    for name, weights in expected.items():
        np.testing.assert_allclose(found[name], weights, rtol=0, atol=1e-4)


def test_dqn_goes_on(stored):
    train(stored / "dqn")
    assert read_curve(stored / "dqn")["steps"].tolist() == [0, 64, 128, 192, 256]
    # It is still warming up.
    before = ARRAYS.read(RELEASE / "stored/dqn/weights.npz")
    np.testing.assert_equal(ARRAYS.read(stored / "dqn/weights.npz"), before)
    assert load_model(stored / "dqn").learning_starts == 10_000


@pytest.mark.parametrize(
    ("old", "new"), [("traps = 7", "traps = 3"), ('reward = "progress"', 'reward = "sparse"')]
)
def test_an_edit_to_its_training_is_refused_by_name(stored, old, new):
    file = stored / "ppo/training.toml"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"{old.split()[0]} is"):
        train(stored / "ppo")


def test_a_later_setting_gets_its_first_value_whatever_the_default(stored, monkeypatch):
    for kind in Task, Config:
        monkeypatch.setitem(kind.FIRST_RELEASE, "size", 21)
    assert as_stored(Config, {"size": 22})["size"] == 22
    assert load_population(stored / "run").config.size == 21
    assert {run.settings().size for run in read_study(stored / "study").runs} == {21}
    assert read_study(stored / "study").conditions["none"].size == 21
    assert load_model(stored / "dqn").env.native.games.task.size == 21
