"""Work that one model began is never continued by another."""

import shutil

import pytest
from animats import DATA
from study_tools import TINY, results

from evolution import evolve, population, run_study
from evolution.study import evolving
from evolution.study.run.slices import Job, advance
from evolution.study.store import fingerprint
from evolution.study.store.run_settings import RunSettings
from rc_gym import fingerprints, train
from rc_gym.envs.games import REWARDS
from rc_gym.errors import InputError
from rc_gym.kernels.world.rules import WON_RAFT


def forget():
    fingerprint._digest_of.cache_clear()
    fingerprints.world_fingerprint.cache_clear()


@pytest.fixture
def edit(monkeypatch):
    """Change the model from Python, since an edit to a kernel would compile everything again."""
    monkeypatch.setattr(evolving, "_draw", lambda folder: None)
    record, rewards = population.settings_record, REWARDS.copy()

    def edit(part):
        if part == "world":
            REWARDS[WON_RAFT] = 0
        else:
            monkeypatch.setattr(
                population,
                "settings_record",
                lambda config, *rest: record(config.replace(mutation_sd=0.4001), *rest),
            )
        forget()

    yield edit
    REWARDS[:] = rewards
    forget()


@pytest.mark.parametrize("part", ["world", "mutation"])
def test_an_edited_model_extends_nothing_but_may_reuse_the_settings(tmp_path, edit, part):
    old = shutil.copytree(DATA / "release-0.1/stored", tmp_path / "old")
    run = evolve(tmp_path / "run", **TINY)
    study = run_study(tmp_path / "study", strategies=["none"], populations=1, workers=1, **TINY)
    before = results(tmp_path)
    edit(part)
    for work, folder in [
        (evolve, run),
        (evolve, old / "run"),
        (run_study, study),
        (run_study, old / "study"),
    ]:
        with pytest.raises(InputError, match="made by another model"):
            work(folder, tournaments=5000, quiet=True)
    assert results(tmp_path) == before
    evolve(tmp_path / "new", config=run, quiet=True)


def test_an_edited_world_extends_no_training(tmp_path, edit):
    old = shutil.copytree(DATA / "release-0.1/stored/ppo", tmp_path / "old")
    train(tmp_path / "new", total_steps=64, n_envs=2, batch_size=64, width=4, record_courses=1)
    edit("world")
    for folder in old, tmp_path / "new":
        with pytest.raises(InputError, match="made by another model"):
            train(folder, total_steps=512)


def test_a_worker_with_another_model_takes_no_job(edit):
    settings = RunSettings(tournaments=1)
    job = Job(settings.replace(model=fingerprint.fingerprint(settings)), None, {}, 0)
    edit("mutation")
    with pytest.raises(InputError, match="a worker has another model"):
        advance(job)
