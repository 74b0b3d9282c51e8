"""Comparing agents of every kind, and the agents that are shipped."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from animats import RAFT_BUILDER
from rcplus.compare import main
from scipy import stats

from evolution import Animat
from evolution.agents import SHIPPED, load_agent
from evolution.comparison import compare
from evolution.study import evolve, run_study
from rc_gym.baselines.training_settings import read_settings, write_settings
from rc_gym.errors import InputError
from rc_gym.evaluation import evaluate
from rc_gym.task import Task

COURSES = 40


def copy_of_ppo(folder, **changes):
    shutil.copytree(SHIPPED["ppo"], folder)
    write_settings(folder, read_settings(folder).replace(**changes))
    return folder


@pytest.fixture(scope="module")
def evolved(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("runs") / f"social-{seed}" for seed in (1, 2)]
    for seed, folder in enumerate(folders, 1):
        evolve(folder, seed=seed, tournaments=600, record_interval=200, quiet=True)
    return folders


def test_the_shipped_ppo_completes_the_course_by_raft():
    played = evaluate(load_agent("ppo"), 1000)
    assert played.maps_completed.mean() >= 4.9
    assert played.endings["raft"][4] > 950


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_agent_crosses_a_river_and_has_its_command(name):
    agent, command = load_agent(name), (SHIPPED[name] / "command.txt").read_text()
    assert agent.name == name
    assert evaluate(agent, COURSES).success[1] > 0.5
    assert shlex.split(command)[:2] in (["rcplus", "train"], ["rcplus", "evolve"])
    if command.startswith("rcplus train"):
        assert command.startswith(agent.settings.command)


def test_an_agent_of_ones_own_comes_before_a_shipped_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ppo").mkdir()
    assert load_agent("ppo").settings.seed == 1
    (tmp_path / "ppo").rmdir()
    copy_of_ppo(tmp_path / "ppo", seed=77)
    assert load_agent("ppo").settings.seed == 77
    with pytest.raises(InputError, match="only a trained RL agent"):
        load_agent("expert:greedy")


def test_every_agent_plays_the_evaluators_courses(evolved):
    specs = ["ppo", evolved[0], "expert", "bridge-expert", "random"]
    comparison = compare(specs, COURSES, first_course=7)
    summary = comparison.summary()
    for spec, (name, (played,)) in zip(specs, comparison.evaluations.items(), strict=True):
        alone = evaluate(load_agent(spec), COURSES, first_course=7)
        np.testing.assert_array_equal(played.outcomes, alone.outcomes)
        assert summary["maps_completed"][name] == alone.maps_completed.mean()
        assert summary["map_3"][name] == alone.success[2]
        assert summary["raft"][name] == alone.endings["raft"].sum() / (4 * COURSES)
        assert summary["bridge"][name] == alone.endings["resource"][1:].sum() / (4 * COURSES)


def test_only_runs_that_differ_in_seed_alone_are_pooled(tmp_path, evolved):
    specs = [
        copy_of_ppo(tmp_path / "a2c-1", seed=1),
        *evolved,
        copy_of_ppo(tmp_path / "a2c-2", seed=2),
        tmp_path / "a2c-2",
        f"{tmp_path / 'a2c-2'}:greedy",
        copy_of_ppo(tmp_path / "other" / "a2c", seed=3, curriculum=True),
    ]
    summary = compare(specs, 5).summary()
    expected = {"a2c": 2, "social": 2, "a2c-2:greedy": 1, "a2c (2)": 1}
    assert summary["runs"].to_dict() == expected
    assert summary["actions"].tolist() == ["sampled", "deterministic", "greedy", "sampled"]
    assert summary["aids"]["a2c (2)"] == "progress reward, curriculum"
    assert summary["sees"]["social"].startswith("the 10 inputs")


def test_a_pools_interval_covers_both_its_courses_and_its_runs(tmp_path):
    alike = [copy_of_ppo(tmp_path / f"a{seed}", seed=seed) for seed in (1, 2)]
    comparison = compare(alike, COURSES, Task(steps=25))
    completed = comparison.evaluations["a"][0].maps_completed
    row = comparison.summary().loc["a"]
    expected = stats.ttest_1samp(completed, 0).confidence_interval()
    assert (row["maps_completed_low"], row["maps_completed_high"]) == pytest.approx(expected)
    assert row["own_task"] == "steps=100"

    comparison.evaluations["a"][1] = evaluate(load_agent("random"), COURSES)
    row = comparison.summary().loc["a"]
    assert (row["maps_completed_low"], row["maps_completed_high"]) == (0, 5)


def test_evolutions_curve_counts_its_steps_and_its_cpu_time(evolved):
    comparison = compare(evolved[:1], 5)
    history, timings = (pd.read_csv(evolved[0] / name) for name in ("history.csv", "timings.csv"))
    curve = comparison.pools["social-1"][0].curve
    assert curve["steps"].tolist() == history["steps"].tolist()
    assert curve["maps_completed"].tolist() == history["mean_fitness"].tolist()
    assert comparison.summary()["cpu_seconds"].item() == timings["cpu_seconds"].iloc[-1]


def test_a_study_gives_a_pool_for_each_condition(tmp_path):
    settings = {"populations": 2, "tournaments": 200, "workers": 1, "quiet": True}
    run_study(tmp_path, strategies=["none", "oldest"], **settings)
    assert compare([tmp_path], 5).summary()["runs"].to_dict() == {"none": 2, "oldest": 2}


def test_the_command_replaces_only_its_own_files(tmp_path, capsys, evolved):
    out = tmp_path / "out"
    words = [str(copy_of_ppo(tmp_path / "=$x^$")), str(evolved[0]), "--courses", "5", "--out", out]
    main(list(map(str, words)))
    assert "Aids: progress reward" in capsys.readouterr().out
    assert pd.read_csv(out / "summary.csv")["agent"].tolist() == ["x", "social-1"]
    main(["random", "--courses", "1", "--out", str(out)])
    assert pd.read_csv(out / "runs.csv")["agent"].tolist() == ["random"]

    (out / "learning.png").write_text("mine")
    before = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(InputError, match="other work"):
        main(["expert", "--courses", "5", "--out", str(out)])
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_conditions_are_pools_whatever_their_settings_and_starts(tmp_path, evolved):
    starts = json.dumps([str(folder) for folder in evolved])
    (tmp_path / "plan.toml").write_text(
        f"[conditions.A]\n[conditions.B]\n[conditions.warm]\nfrom = {starts}\npasses = 2\n"
    )
    study = tmp_path / "study"
    run_study(study, config=tmp_path / "plan.toml", populations=2, tournaments=50, workers=1)
    summary = compare([study, study / "A" / "0001"], 5).summary()
    assert summary["runs"].to_dict() == {"A": 2, "B": 2, "warm": 2}
    assert summary["method"]["warm"] == "evolution, best-parent, passes=2"
    assert summary["aids"].tolist() == ["none", "none", "a saved population"]
    assert compare(sorted(study.glob("[Aw]*/0*")), 5).summary()["runs"].tolist() == [2, 2]


def test_a_champion_goes_with_its_own_cost_while_its_run_is_extended(tmp_path, evolved):
    run = shutil.copytree(evolved[0], tmp_path / "social-1")
    finished = {name: (run / name).read_bytes() for name in ("champion.json", "summary.csv")}
    evolve(run, tournaments=2000, quiet=True)
    for name, content in finished.items():  # as if it had been stopped just before its end
        (run / name).write_bytes(content)
    extended, plain = (compare([first, evolved[1]], 5).summary() for first in (run, evolved[0]))
    pd.testing.assert_frame_equal(extended, plain)


def test_the_shipped_study_gives_the_champions_that_it_kept(tmp_path):
    study = Path(__file__).parents[2] / "docs" / "findings" / "study"
    comparison = compare([study], 5)
    summary = comparison.summary()
    assert summary["runs"].sum() == len(list(study.glob("*/*/champion.json")))
    kept = summary["runs"]["none"]
    assert f"the champions that were kept, {kept} of " in summary["method"]["none"]
    assert (summary["steps"] > 1e8).all()
    comparison.save(tmp_path)


def test_agents_made_for_other_tasks_meet_on_a_course_of_own_maps(tmp_path):
    course = Task(layouts=["@.R\n...\n...", "@WR\nAW.\nBW."])
    wide = Animat(RAFT_BUILDER, task=Task(size=30))
    comparison = compare(["expert", "bridge-expert", wide], 4, course)
    summary = comparison.summary()
    assert summary.filter(regex=r"map_\d").to_numpy()[:2].tolist() == [[1, 1], [1, 0]]
    assert summary.loc["expert", ["bridge", "raft"]].tolist() == [0.5, 0.5]
    assert summary["own_task"]["animat"] == "random maps, size=30, steps=150"
    assert "with 2 own maps" in repr(comparison) and len(repr(comparison)) < 600
    assert "<table" in comparison._repr_html_()
    comparison.save(tmp_path)


def test_other_networks_and_seasons_are_named_and_kept_apart(tmp_path, evolved):
    unusual = {"hidden": 8, "inheritance": "lamarckian", "seasons": [{}, {"traps": 0}]}
    evolve(tmp_path / "other", seed=1, tournaments=600, quiet=True, **unusual)
    methods = compare([evolved[0], tmp_path / "other"], 5).summary()["method"]
    assert methods["social-1"] == "evolution, best-parent"
    assert re.fullmatch(
        "evolution, best-parent, hidden=8, inheritance=lamarckian, seasons=.*", methods["other"]
    )


def test_a_run_of_the_first_release_is_pooled_with_one_of_today(tmp_path):
    stored = Path(__file__).parents[1] / "data" / "release-0.1" / "stored" / "run"
    evolve(tmp_path / "run-2", config=stored / "config.toml", seed=999, quiet=True)
    assert compare([stored, tmp_path / "run-2"], 5).summary()["runs"].to_dict() == {"run": 2}
