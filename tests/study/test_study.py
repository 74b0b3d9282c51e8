import shutil

import numpy as np
import pandas as pd
import pytest
from rcplus.study import main
from study_tools import SMALL, TINY, flags, results

from evolution import Population
from evolution.study import load_population, run_study
from evolution.study.reading import read_study
from evolution.study.run.ledger import Ledger
from evolution.study.store.planning import plan_study
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import population_seed
from evolution.study.store.summary import read_summary
from rc_gym.errors import InputError

STUDY = TINY | {"strategies": ["none", "fittest"], "populations": 2, "seed": 1, "workers": 1}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_study(tmp_path_factory.mktemp("study"), **STUDY)


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def plan(tmp_path, text, **overrides):
    (tmp_path / "plan.toml").write_text(text)
    return plan_study(tmp_path / "out", tmp_path / "plan.toml", overrides, Rules())


def test_the_default_is_the_published_protocol_and_its_time_comes_first(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    main(["--dry-run"])
    first, *conditions = capsys.readouterr().out.splitlines()
    assert first.startswith("To run: 900 of 900 populations")
    assert "Expect" in first
    assert [line.split()[0] for line in conditions] == [
        *("best-parent", "fittest", "oldest", "random", "youngest"),
        *("none", "noise-only", "imitation-only", "sham"),
    ]
    assert all("100 x 2,000,000 tournaments" in line for line in conditions)
    assert not list(tmp_path.iterdir())


def test_the_summary_is_in_a_fixed_order_and_a_finished_study_is_left_alone(study, capsys):
    summary = pd.read_csv(study / "summary.csv")
    expected = [("none", 0), ("none", 1), ("fittest", 0), ("fittest", 1)]
    assert list(zip(summary.condition, summary["index"], strict=True)) == expected
    assert list(summary.seed) == [population_seed(1, *key) for key in expected]
    assert list(summary.agreement_after.isna()) == [True, True, False, False]

    written = {path: path.stat().st_mtime_ns for path in study.rglob("[!.]*")}
    main(["--out", str(study), "--strategies", "none", "fittest", *flags(seed=1, **SMALL)])
    shown = capsys.readouterr().out
    assert shown.startswith("Already finished")
    assert str(study / "summary.csv") in shown
    assert written == {path: path.stat().st_mtime_ns for path in study.rglob("[!.]*")}


def test_seeds_are_all_different_and_never_change():
    keys = [(seed, name, index) for seed in (0, 1) for name in "ab" for index in range(50)]
    assert len({population_seed(*key) for key in keys}) == len(keys)
    # Every study that was ever stored rests on this.
    assert population_seed(0, "none", 0) == 163127239559192


def test_more_populations_and_tournaments_extend_the_work(finished, tmp_path):
    run_study(tmp_path, **STUDY | {"populations": 1, "tournaments": 620})
    run_study(tmp_path, populations=2, tournaments=1000, workers=1, quiet=True)
    assert results(tmp_path) == results(finished)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed is 1, not 2"),
        ({"passes": 2}, "passes is 1, not 2"),
        ({"populations": 1}, "populations is 2, not 1"),
        ({"first_index": 2}, "first_index is 0, not 2"),
        ({"strategies": ["none"]}, "none, fittest, not none;"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "not both"),
    ],
)
def test_any_other_change_is_refused_by_name(study, finished, change, message):
    with pytest.raises(InputError, match=message):
        run_study(study, **STUDY | change)
    assert results(study) == results(finished)


def test_an_edited_study_file_is_noticed(study):
    file = study / "study.toml"
    file.write_text(file.read_text().replace("passes = 1", "passes = 2"))
    with pytest.raises(InputError, match="passes is 1, not 2"):
        run_study(study, populations=3)


def test_a_study_goes_on_from_its_plan_and_summary_alone(finished, tmp_path):
    shutil.copy(finished / "study.toml", tmp_path)
    header, *rows = (finished / "summary.csv").read_bytes().splitlines()
    (tmp_path / "summary.csv").write_bytes(b"\r\n".join([header, rows[3], rows[0], b""]))
    assert read_study(tmp_path).finished == {"none": 1, "fittest": 1}
    run_study(tmp_path, workers=1, quiet=True)
    kept = ("none/0000", "fittest/0001")
    assert results(tmp_path) == {
        name: data for name, data in results(finished).items() if not name.startswith(kept)
    }


def test_a_summary_of_another_study_is_refused(finished, tmp_path):
    shutil.copy(finished / "summary.csv", tmp_path)
    text = (finished / "study.toml").read_text()
    (tmp_path / "study.toml").write_text(text.replace("seed = 1", "seed = 2"))
    with pytest.raises(InputError, match="none, index 0, is not of the study"):
        run_study(tmp_path)
    with pytest.raises(InputError, match="none, index 0, is not of the study"):
        read_study(tmp_path)


@pytest.mark.parametrize("change", [{"first_index": 2}, {"mutation_sd": 0.1}])
def test_rows_pasted_from_other_work_are_refused(study, tmp_path, change):
    other = run_study(tmp_path / "other", **STUDY | {"populations": 1} | change)
    header, *rows = (other / "summary.csv").read_text().splitlines(keepends=True)
    for before in (study / "summary.csv").read_text(), header:
        (study / "summary.csv").write_text(before + "".join(rows))
        with pytest.raises(InputError, match="is not of the study"):
            read_study(study)


@pytest.mark.parametrize("name", ["हिन्दी", "cafe\u0301", "川" * 66, "console"])
def test_a_name_in_any_script_is_taken(tmp_path, name):
    (tmp_path / "plan.toml").write_text(f"[conditions.'{name}']")
    out = run_study(tmp_path / "s", config=tmp_path / "plan.toml", populations=1, workers=1, **TINY)
    assert read_study(out).finished == {name: 1}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("川" * 100, "300 bytes"),
        ("Report", "report goes"),
        ("con", "Windows"),
        ("NUL.a", "Windows"),
    ],
)
def test_a_name_that_could_not_be_a_folder_is_refused_at_once(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        plan(tmp_path, f"[conditions.'{name}']")


def test_parts_run_apart_are_read_as_one_study(finished, tmp_path):
    first = run_study(tmp_path / "a", **STUDY | {"populations": 1})
    second = run_study(tmp_path / "b", **STUDY | {"populations": 1, "first_index": 1})
    assert results(second / "fittest/0001") == results(finished / "fittest/0001")
    whole = read_study(finished)
    for sources in ([second, first], [first, finished, second / "summary.csv"]):
        joined = read_study(*sources)
        assert joined.complete
        assert len(joined.runs) == 4
        pd.testing.assert_frame_equal(joined.summary, whole.summary)

    file = second / "study.toml"
    file.write_text(file.read_text().replace("passes = 1", "passes = 2"))
    with pytest.raises(InputError, match="passes is 2, not 1"):
        read_study(first, second)


def test_damage_stops_one_population_and_the_others_go_on(study, tmp_path, capsys):
    (study / "none/0000/checkpoint.npz").write_bytes(b"scribble")
    newer = study / "fittest/0000/config.toml"
    newer.write_text(newer.read_text().replace("format = 1", "format = 2"))
    with pytest.raises(InputError, match="2 of 4 populations could not finish"):
        run_study(study, tournaments=1200, workers=1)
    told = capsys.readouterr().err
    assert "checkpoint.npz: damaged" in told
    assert "config.toml: has format 2" in told
    partly = read_study(study)
    assert not partly.complete
    assert [run.tournaments for run in partly.runs] == [1000, 1200, 1000, 1200]

    (study / "none/0000/checkpoint.npz").unlink()
    newer.write_text(newer.read_text().replace("format = 2", "format = 1"))
    run_study(study, workers=1, quiet=True)
    assert results(study) == results(run_study(tmp_path / "b", **STUDY | {"tournaments": 1200}))


def test_a_history_is_read_while_its_last_line_is_being_written(study):
    with (study / "none/0000/history.csv").open("a") as file:
        file.write("10")
    history = read_study(study).runs[0].history(["tournament", "absent"])
    assert list(history) == ["tournament"]
    assert list(history.tournament) == list(range(50, 1001, 50))


def test_a_summary_as_a_spreadsheet_saves_it(finished, tmp_path):
    header, *rows = (finished / "summary.csv").read_text().splitlines()
    file = tmp_path / "saved.csv"
    lines = [header.upper() + ",notes", "", *(row + ",fine" for row in rows), ",,,"]
    file.write_text("\r\n".join(lines), "utf-8-sig", newline="")
    assert list(read_summary(file)) == list(read_summary(finished / "summary.csv"))
    file.write_text("\n".join([header, rows[0].replace(",1000,", ",lots,", 1)]))
    with pytest.raises(InputError, match="line 2: tournaments cannot be 'lots'"):
        read_study(file)
    file.write_text("\n".join([header, "=" + rows[0]]))
    with pytest.raises(InputError, match="cannot name a condition"):
        read_study(file)


def test_seeds_that_a_spreadsheet_rounded_are_read_and_restored(study, finished):
    table = pd.read_csv(study / "summary.csv", dtype=str)
    table["seed"] = table["seed"].map(lambda seed: f"{int(seed):.5E}")
    table[:3].to_csv(study / "summary.csv", index=False)
    assert len(read_study(study / "summary.csv", finished).summary) == 4
    run_study(study, workers=1, quiet=True)
    assert results(study) == results(finished)


def test_conditions_sweeps_and_flags(tmp_path):
    text = """
        loss = "sum"
        populations = 3
        [conditions.plain]
        loss = "mean"
        populations = 1
        [conditions.rate]
        strategy = ["oldest", "fittest:0.5,random:0.5"]
        learning_rate = [0.1, 1]
    """
    conditions = plan(tmp_path, text, tournaments=7)
    assert {
        name: (each.loss, each.populations, each.learning_rate, each.tournaments)
        for name, each in conditions.items()
    } == {
        "plain": ("mean", 1, 1, 7),
        "rate+oldest+learning_rate=0.1": ("sum", 3, 0.1, 7),
        "rate+oldest+learning_rate=1": ("sum", 3, 1, 7),
        "rate+fittest=0.5+random=0.5+learning_rate=0.1": ("sum", 3, 0.1, 7),
        "rate+fittest=0.5+random=0.5+learning_rate=1": ("sum", 3, 1, 7),
    }
    assert {each.loss for each in plan(tmp_path, text, loss="sum").values()} == {"sum"}
    order = [index for _, index in Ledger(tmp_path, conditions).unfinished()]
    assert order == [0] * 5 + [1] * 4 + [2] * 4


@pytest.mark.parametrize(
    "name",
    ["../out", "a/b", "a\\b", "/tmp", "..", "", "<b>", "=1+1", "-1", "@a", "a,b", "study.toml"],
)
def test_a_name_that_could_act_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot name a condition"):
        plan(tmp_path, f"[conditions.'{name}']")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[conditions.a]\n[conditions.A]", "two conditions are named A"),
        ("[conditions.'é']\n[conditions.'e\u0301']", "two conditions are named"),
        ("iota = [1, 1.0]", "two conditions are named iota=1"),
        ("iota = []", "iota is an empty list"),
        ("[conditions.a]\nlos = 'sum'", "condition 'a': unknown option 'los'"),
        ("[[conditions]]\nname = 'a'", r"headed \[conditions.NAME\]"),
        (f"seed = {[*range(100)]}\ntraps = {[*range(100)]}", "limit of 1000"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"plan.toml: .*{message}"):
        plan(tmp_path, text)


def test_a_condition_restarts_saved_populations_in_turn(study, tmp_path):
    (tmp_path / "restart.toml").write_text("""
        [conditions.untaught]
        from = ["study/fittest/0000", "study/fittest/0001/checkpoint.npz"]
        imitation_probability = 0
    """)
    settings = {"tournaments": 100, "populations": 3, "workers": 1, "quiet": True}
    out = run_study(tmp_path / "out", config=tmp_path / "restart.toml", **settings)
    for index, source in enumerate(["0000", "0001", "0000"]):
        founders = load_population(study / "fittest" / source)
        restarted = load_population(out / f"untaught/000{index}")
        expected = Population(restarted.config, founders.genotypes, founders.phenotypes)
        expected.run(100)
        assert restarted.config.imitation_probability == 0
        assert np.array_equal(restarted.phenotypes, expected.phenotypes)
    assert str(tmp_path) not in (out / "study.toml").read_text()


@pytest.mark.parametrize(
    "address", ["127.0.0.1:port", "127.0.0.1", "pigeon://127.0.0.1:1", "tls://127.0.0.1:1"]
)
def test_a_malformed_scheduler_address_is_named(tmp_path, address):
    with pytest.raises(InputError, match="scheduler cannot be"):
        run_study(tmp_path, scheduler=address)
