"""Every change to the model is stored with a run, can be swept, and reaches the other commands."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from rcplus import study as study_command
from study_tools import SMALL, TINY, flags, results

from evolution import (
    NO_TEACHER,
    Config,
    Population,
    add_outer,
    compare,
    evolve,
    load_agent,
    load_population,
    read_study,
    run_study,
    write_report,
)
from rc_gym import InputError, evaluate

MEADOW, FORD = "@...\n.T..\n...R\n", "@SW.\n..W.\n..WR\n"
LESSON = "def learn(lesson):\n    lesson.weights[:5] = 0.25\n"
QUICK = TINY | {"populations": 1, "workers": 1, "tournaments": 200}


def delta(factor):
    def output_layer(lesson):
        add_outer(lesson.output_weights, lesson.targets - lesson.outputs, lesson.hidden, factor)

    return output_layer


def if_lost(birth):
    return NO_TEACHER if birth.fitness[birth.winner] else birth.mate


def test_all_changes_at_once_resume_exactly_and_serve_every_command(tmp_path):
    changes = {
        "hidden": 6,
        "biases": True,
        "inheritance": "lamarckian",
        "size": 14,
        "stuck": "roam",
    }
    changes |= {"seasons": [{}, {"layouts": [MEADOW, FORD]}], "season_length": 70}
    rules = {"teacher_rule": if_lost, "lesson_rule": delta(0.01)}
    whole = evolve(tmp_path / "whole", **TINY, **changes, **rules)
    parts = evolve(tmp_path / "parts", **TINY | {"tournaments": 330}, **changes, **rules)
    copies = {
        "teacher_rule": f"{parts / 'teacher_rule.py'}:if_lost",
        "lesson_rule": f"{parts / 'lesson_rule.py'}:output_layer",
    }
    evolve(parts, tournaments=1000, quiet=True, **copies)
    assert results(parts) == results(whole)

    expected = Population(Config(strategy="custom", **SMALL, **changes), **rules)
    expected.run(1000)
    assert np.array_equal(load_population(whole, **rules).phenotypes, expected.phenotypes)
    champion = load_agent(whole)
    assert (champion.anatomy.hidden, champion.anatomy.stuck, champion.task.size) == (6, "roam", 14)
    assert evaluate(champion, 5).visits.shape == (5, 14, 14)
    assert "its own lesson rule" in compare([whole], courses=5).table()
    write_report(whole)
    assert "inheritance=lamarckian" in (whole / "report" / "conditions.csv").read_text()


def test_a_lesson_rule_can_be_neither_dropped_nor_changed_nor_added(tmp_path):
    own, plain = (
        evolve(tmp_path / "own", lesson_rule=delta(0.1), **TINY),
        evolve(tmp_path / "plain", **TINY),
    )
    for folder, rule, cause in [
        (own, None, "name its file with --lesson-rule"),
        (own, delta(0.2), "the lesson rule differs"),
        (plain, delta(0.1), "no population has a use for output_layer"),
    ]:
        with pytest.raises(InputError, match=cause):
            evolve(folder, tournaments=2000, lesson_rule=rule)
    with pytest.raises(InputError, match="name its file with --lesson-rule"):
        evolve(tmp_path / "copy", config=own)
    with pytest.raises(InputError, match="give that as lesson_rule"):
        load_population(own)


def test_rules_are_swept_and_reach_dask_workers(tmp_path, monkeypatch):
    # Dask would find its own address by opening a socket toward a public one.
    monkeypatch.setattr("distributed.utils._get_ip", lambda *args, **keywords: "127.0.0.1")
    rules = [None, delta(0.01), delta(0.1)]
    here = run_study(tmp_path / "here", lesson_rule=rules, **QUICK)
    names = ["lesson_rule=built-in", "lesson_rule=output_layer", "lesson_rule=output_layer-2"]
    assert list(read_study(here).conditions) == names
    for name, rule in zip(names, rules, strict=True):
        saved = load_population(here / name / "0000", lesson_rule=rule)
        (expected := Population(saved.config, lesson_rule=rule)).run(200)
        assert np.array_equal(saved.phenotypes, expected.phenotypes)
    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster, Client(cluster) as client:
        there = tmp_path / "there"
        run_study(there, lesson_rule=rules, **QUICK | {"workers": None}, scheduler=client)
    assert results(there) == results(here)
    run_study(here, lesson_rule=rules[::-1], populations=2, workers=1, quiet=True)
    assert read_study(here).finished == dict.fromkeys(names, 2)


def test_a_file_gives_rules_to_its_conditions_by_name_and_runs_none_itself(tmp_path):
    (tmp_path / "flat.py").write_text(LESSON)
    (tmp_path / "plan.toml").write_text(
        '[conditions.usual]\n[conditions.own]\nlesson_rule = "flat"'
    )
    words = flags(
        config=tmp_path / "plan.toml",
        out=tmp_path / "s",
        tournaments=200,
        populations=1,
        workers=1,
        **SMALL,
    )
    with pytest.raises(InputError, match="the lesson rule flat, so name its file"):
        study_command.main(words)
    study_command.main([*words, f"--lesson-rule={tmp_path / 'flat.py'}"])
    flat = {
        name: np.mean(
            np.load(tmp_path / "s" / name / "0000/checkpoint.npz")["phenotypes"][:, :5] == 0.25
        )
        for name in ("usual", "own")
    }
    assert flat["usual"] == 0 and flat["own"] > 0.9


def test_courses_and_seasons_are_swept_as_lists_of_lists(tmp_path):
    (tmp_path / "meadow.txt").write_text(MEADOW)
    (tmp_path / "plan.toml").write_text(f"""
        [conditions.rows]
        layouts = [{MEADOW.split()}, {FORD.split()}]
        [conditions.files]
        layouts = [["meadow.txt"], ["meadow.txt", "meadow.txt"]]
        [conditions.time]
        seasons = [[{{}}, {{layouts = ["meadow.txt"]}}], [{{traps = 0}}]]
    """)
    conditions = read_study(
        run_study(tmp_path / "s", config=tmp_path / "plan.toml", **QUICK)
    ).conditions
    assert {name: (it.layouts, it.seasons) for name, it in conditions.items()} == {
        "rows": ((MEADOW, FORD), ()),
        "files+layouts=1": ((MEADOW,), ()),
        "files+layouts=2": ((MEADOW, MEADOW), ()),
        "time+seasons=1": ((), ({}, {"layouts": (MEADOW,)})),
        "time+seasons=2": ((), ({"traps": 0},)),
    }


def test_saved_founders_bring_the_shape_of_their_network(tmp_path):
    wide = evolve(tmp_path / "wide", hidden=8, **TINY)
    assert load_population(evolve(tmp_path / "next", start=wide, **TINY)).config.hidden == 8
    with pytest.raises(InputError, match="hidden is 8, not 4"):
        evolve(tmp_path / "other", start=wide, hidden=4)


def test_a_population_stops_at_the_record_that_achieves_its_map(tmp_path):
    settings = QUICK | {"strategies": ["none"], "populations": 2, "tournaments": 100_000}
    folder = run_study(tmp_path, stop_at_map=1, **settings)
    study, before = read_study(folder), results(folder)
    assert study.complete and (study.summary["highest_map"] >= 1).all()
    assert (study.summary["tournaments"] == study.summary["achieved_1"] + 10 * 50).all()
    assert [run.history()["tournament"].max() for run in study.runs] == list(
        study.summary["tournaments"]
    )
    run_study(folder, workers=1, quiet=True)
    assert results(folder) == before
