"""Traces of stored runs and studies: what they are held to, and what they write."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rcplus.trace import main
from study_tools import RULE, TINY, results

from evolution import Config, Population, evolve, run_study, trace, write_report
from evolution.study import evolving
from evolution.study.store.saved import read_saved, write_saved
from evolution.tracing import replays, studies
from evolution.tracing.pedigree import newick
from rc_gym import InputError

RELEASED = Path(__file__).parent.parent / "data/release-0.1/stored"


@pytest.fixture(autouse=True)
def no_pictures_of_runs(monkeypatch):
    monkeypatch.setattr(evolving, "_draw", lambda _: None)


@pytest.fixture
def run(tmp_path):
    return evolve(tmp_path / "run", strategy="imitation-only", seed=1, **TINY)


@pytest.fixture(scope="module")
def finished_study(tmp_path_factory):
    folder, strategies = tmp_path_factory.mktemp("study"), ["none", "best-parent"]
    return run_study(folder, strategies=strategies, populations=2, workers=1, **TINY)


@pytest.fixture
def study(finished_study, tmp_path):
    return shutil.copytree(finished_study, tmp_path / "study")


def edit(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False, float_format="%.9g")


def test_the_command_writes_births_that_tools_for_trees_can_read(run, capsys):
    before = results(run)
    main([str(run), "--quiet", "--window", "300"])
    assert "matches the population's own bytes" in capsys.readouterr().out
    assert {name: it for name, it in results(run).items() if "trace/" not in name} == before
    assert (run / "trace/trace.png").read_bytes().startswith(b"\x89PNG")

    table = pd.read_csv(run / "trace/births.csv")
    assert list(table)[:4] == ["id", "ancestor_list", "origin_time", "destruction_time"]
    assert table["id"].is_unique and len(table) == 1 + 20 + 300
    assert table["ancestor_list"][0] == "[none]"
    born = {table["id"][0]: 0}
    for row in table[1:].itertuples():
        assert born[int(re.fullmatch(r"\[(\d+)\]", row.ancestor_list)[1])] <= row.origin_time
        born[row.id] = row.origin_time
    assert table["destruction_time"].isna().sum() == 20

    rows = table.set_index("id")
    for birth in Population(read_saved(run)[0].config).births(rows["origin_time"].max()):
        if birth.id in rows.index[21:]:
            row = rows.loc[birth.id]
            assert (row["ancestor_list"], row["mate"]) == (f"[{birth.winner}]", birth.mate)
            assert row["teacher"] == birth.teacher
            assert rows["destruction_time"][birth.replaced] == row["origin_time"]
    named = set(map(int, re.findall(r"(\d+):", (run / "trace/teachers.nwk").read_text())))
    assert set(rows.index[rows["destruction_time"].isna()]) <= named <= set(rows.index)


def test_a_tree_keeps_the_living_and_where_their_lines_part():
    births = pd.DataFrame(
        {
            "origin_time": [0, 0, 0, 1, 2, 3, 4],
            "destruction_time": [5, None, 5, 5, None, 5, None],
            "teacher": [None, None, None, 0, 3, 3, 5],
        }
    )
    assert newick(births, "teacher") == "((4:1,6:3)3:1,1:0);\n"


def test_a_chain_of_teachers_makes_a_tree_no_deeper_than_the_population():
    population = Population(Config(strategy="youngest", population_size=10, steps=5))
    population.run(3000)
    tree = newick(trace(population, 5, window=3000, quiet=True).births, "teacher")
    assert np.cumsum([(letter == "(") - (letter == ")") for letter in tree]).max() <= 10


def test_a_trace_with_no_figure_leaves_none_of_an_earlier_one(run):
    trace(run, quiet=True, window=20)
    assert trace(run, 5, quiet=True, window=20).first is None
    assert not list(run.glob("trace/trace.p*"))


def test_a_replay_that_ends_one_bit_off_is_refused(run):
    settings, state = read_saved(run)
    state["phenotypes"].view(np.uint32)[3, 200] ^= 1
    write_saved(run / "checkpoint.npz", settings, state)
    with pytest.raises(InputError, match="at tournament 1,000 it differs in its phenotypes"):
        trace(run, quiet=True)
    assert not (run / "trace").exists()


def test_another_model_is_refused_at_once(run):
    path = run / "config.toml"
    path.write_text(re.sub(r'model = "\w+"', 'model = "0123456789abcdef"', path.read_text()))
    with pytest.raises(InputError, match="another model"):
        trace(run, quiet=True)


def test_without_bytes_a_replay_is_held_to_the_row_and_the_history(study):
    folder = study / "none/0001"
    for path in [*folder.glob("*.npz"), folder / "config.toml", folder / "summary.csv"]:
        path.unlink()
    edit(folder / "history.csv", lambda table: table.drop(index=range(3, 15)))
    assert trace(folder, 5, quiet=True).checked == "its row of the summary and 8 records"

    edit(folder / "history.csv", lambda table: table.eval("steps = steps + 9"))
    with pytest.raises(InputError, match="at tournament 50, steps is"):
        trace(folder, 5, quiet=True)
    shutil.rmtree(folder)
    edit(study / "summary.csv", lambda table: table.assign(genotype_3=0.5))
    for path in study.glob("*/*/summary.csv"):
        path.unlink()
    with pytest.raises(InputError, match=r"its genotype_3 is .*, not 0\.5"):
        trace(folder, 5, quiet=True)


def test_an_unfinished_run_is_traced_to_its_checkpoint(run):
    (run / "summary.csv").unlink()
    assert trace(run, 5, quiet=True).tournaments == 1000
    (run / "checkpoint.npz").unlink()
    with pytest.raises(InputError, match="nothing to trace"):
        trace(run, quiet=True)


def test_a_run_from_a_saved_population_with_a_rule_that_must_be_named(run, tmp_path):
    (rule := tmp_path / "rule.py").write_text(RULE)
    later = evolve(tmp_path / "later", start=run, teacher_rule=rule, **TINY)
    with pytest.raises(InputError, match="--teacher-rule"):
        trace(later, quiet=True)
    assert trace(later, 1, teacher_rule=rule, window=20, quiet=True).first.made_by == "founder"
    with pytest.raises(InputError, match="--teacher-rule is given"):
        trace(run, teacher_rule=rule, quiet=True)


def test_a_run_of_the_first_release_replays(tmp_path):
    found = trace(RELEASED / "run", 5, out=tmp_path, window=20, quiet=True)
    assert found.checked == "the population's own bytes"


def test_bad_input_is_named_and_other_work_is_left_alone(run, study, tmp_path):
    trace(study / "none/0000", 5, out=tmp_path / "taken", window=20, quiet=True)
    before = results(tmp_path)
    for words, cause in [
        ([tmp_path / "absent"], "no such folder"),
        ([run / "config.toml"], "not the folder of a run"),
        ([run, "--map", "6"], "map cannot be"),
        ([run, "--out", run / "config.toml/trace"], "not a folder that can be written to"),
        ([run, "--out", study], "holds other work"),
        ([run, "--out", tmp_path / "taken"], "holds the trace of other work"),
        ([study / "none/0007"], "no such population"),
        ([study, "--map", "5"], "none of its finished populations has achieved map 5"),
    ]:
        with pytest.raises(InputError, match=cause):
            main([*map(str, words), "--quiet"])
    assert results(tmp_path) == before


def test_a_study_goes_on_where_it_stopped_and_its_report_has_the_table(study, monkeypatch):
    whole = trace(study, out=study.parent / "whole", workers=2, quiet=True)
    assert whole["condition"].unique().tolist() == ["none", "best-parent"]
    assert whole["populations"].sum() == 4
    follow, calls = replays.Replay.follow, []

    def stopping(self, *arguments):
        calls.append(self.config.seed)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return follow(self, *arguments)

    monkeypatch.setattr(studies.Replay, "follow", stopping)
    with pytest.raises(KeyboardInterrupt):
        trace(study, workers=1, quiet=True)
    pd.testing.assert_frame_equal(trace(study, workers=1, quiet=True), whole)
    assert len(calls) == 5 and results(study / "trace") == results(study.parent / "whole")

    for condition in "none", "best-parent":
        shutil.rmtree(study / condition)  # which spares the report its GIFs
    report = write_report(study)
    assert "Where did the behaviour come from?" in report.page.read_text("utf-8")
    shown = pd.read_csv(study / "report/origins.csv")
    pd.testing.assert_frame_equal(shown, whole, check_dtype=False)


def test_an_extended_study_is_traced_anew_and_one_failure_spares_the_rest(study):
    trace(study, workers=1, quiet=True)
    run_study(study, tournaments=1100, workers=1, quiet=True)
    (study / "none/0000/checkpoint.npz").write_bytes(b"damaged")
    with pytest.raises(InputError, match="1 of 4 populations could not be traced"):
        trace(study, workers=1, quiet=True)
    assert pd.read_csv(study / "trace/origins.csv")["tournaments"].tolist() == [1100] * 3
