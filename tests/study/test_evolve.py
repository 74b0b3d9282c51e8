import shutil
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from rcplus.evolve import main
from study_tools import RULE, SMALL, TINY, flags, results

from evolution import (
    Animat,
    Config,
    Population,
    TeacherRule,
    evolve,
    load_population,
    read_study,
    run_study,
)
from evolution.champion import count_outcomes
from evolution.study import evolving
from evolution.study.store import saved
from rc_gym.errors import InputError
from rc_gym.kernels.world.rules import OUTCOMES

DRAW = evolving._draw


@pytest.fixture(autouse=True)
def without_pictures(monkeypatch):
    """They take longer than a tiny run, so only one test draws them."""
    monkeypatch.setattr(evolving, "_draw", lambda folder: None)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evolving, "_draw", lambda folder: None)
        return evolve(tmp_path_factory.mktemp("run"), seed=3, loss="sum", **TINY)


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_the_command_leaves_a_whole_run_and_then_has_nothing_to_do(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(evolving, "_draw", DRAW)
    monkeypatch.chdir(tmp_path)
    words = flags(strategy="Fittest:0.5, random:0.5", seed=2, tournaments=1000, **SMALL)
    main(words)
    folder = tmp_path / "runs/fittest=0.5+random=0.5-2"
    shown = capsys.readouterr()
    assert "best 1, mean" in shown.err
    assert "champion's success" in shown.out
    assert Image.open(folder / "fitness.png").format == "PNG"
    assert Image.open(folder / "champion.gif").n_frames > 1

    written = {path: path.stat().st_mtime_ns for path in folder.glob("[!.]*")}
    main(words)
    again = capsys.readouterr().out
    assert again.startswith("Already finished")
    assert f"{folder.name}/champion.gif" in again
    assert written == {path: path.stat().st_mtime_ns for path in folder.glob("[!.]*")}


def test_a_run_is_what_a_population_gives(finished):
    population = Population(Config(seed=3, loss="sum", **SMALL))
    records = pd.DataFrame(population.run(1000))
    history = pd.read_csv(finished / "history.csv")
    assert list(history)[:3] == ["tournament", "best_fitness", "mean_fitness"]
    pd.testing.assert_frame_equal(history, records, check_dtype=False, rtol=1e-8)
    assert np.array_equal(load_population(finished).phenotypes, population.phenotypes)

    row = read_study(finished).summary.iloc[0]
    assert (row.highest_map, row.reached_1) == (population.highest_map, population.reached[1])
    champion = Animat.load(finished / "champion.json").weights
    assert (population.phenotypes == champion).all(axis=1).any()
    for column, weights, courses in [
        ("champion_1", champion[None], 2000),
        ("population_1", population.phenotypes, 500),
        ("genotype_1", population.genotypes, 500),
    ]:
        counts = count_outcomes(weights, population.config, courses)[:, 0]
        won = counts[:, [OUTCOMES.index("resource"), OUTCOMES.index("raft")]]
        assert row[column] == pytest.approx(won.sum() / counts.sum())


def test_an_achievement_is_saved_at_the_record_that_confirms_it(tmp_path):
    folder = evolve(tmp_path, strategy="none", **TINY | {"tournaments": 3000})
    achiever = load_population(folder / "achieved-map-1.npz")
    assert achiever.tournaments == achiever.achieved[1] + 10 * SMALL["record_interval"]
    achiever.run(3000 - achiever.tournaments)
    assert np.array_equal(achiever.genotypes, load_population(folder).genotypes)


def test_config_is_read_back_and_flags_override_it(finished, tmp_path):
    config = finished / "config.toml"
    assert results(evolve(tmp_path / "same", config=config, quiet=True)) == results(finished)
    other = evolve(tmp_path / "other", config=config, seed=4, quiet=True)
    stored = tomllib.loads((other / "config.toml").read_text())
    assert stored == tomllib.loads(config.read_text()) | {"seed": 4}
    assert stored.keys() >= {"format", "engine", "model", *Config.model_fields} - {
        "layouts",
        "seasons",
    }


def test_a_config_as_windows_saves_it(finished, tmp_path):
    typed = b'\xef\xbb\xbfseed = 3\r\n\r\nloss = "sum"  # literal\r\nstrategy = "Best-Parent"\r\n'
    (tmp_path / "typed.toml").write_bytes(typed)
    assert results(evolve(tmp_path / "a", config=tmp_path / "typed.toml", **TINY)) == results(
        finished
    )


def test_a_studys_population_is_reproduced_from_its_config(tmp_path):
    study = run_study(tmp_path / "s", strategies=["oldest"], populations=1, workers=1, **TINY)
    original = results(study / "oldest/0000")
    config = study / "oldest/0000/config.toml"
    assert results(evolve(tmp_path / "a", config=config, quiet=True)) == original
    with pytest.raises(InputError, match="belongs to a study"):
        evolve(study / "oldest/0000", tournaments=2000)

    # Read beside the study, it counts once, and a run with another seed counts as one more.
    other = evolve(tmp_path / "b", config=config, seed=5, quiet=True)
    joined = read_study(other, tmp_path / "a", study)
    assert [(run.index, run.folder) for run in joined.runs] == [
        (0, study / "oldest/0000"),
        (1, other),
    ]


def test_an_extended_run_keeps_its_settings_and_equals_a_straight_one(run, tmp_path):
    evolve(run, tournaments=1234, quiet=True)
    evolve(run, tournaments=2000, checkpoint_seconds=0.002, quiet=True)
    straight = evolve(tmp_path / "b", seed=3, loss="sum", **TINY | {"tournaments": 2000})
    assert results(run) == results(straight)
    timings = read_study(run).runs[0].timings()
    assert {0, 1000, 1234, 2000} <= set(timings.tournament)
    assert timings.tournament.is_monotonic_increasing
    assert timings.cpu_seconds.is_monotonic_increasing


def test_a_saved_population_holds_no_time_and_no_pickle(finished):
    with zipfile.ZipFile(finished / "checkpoint.npz") as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    with np.load(finished / "checkpoint.npz", allow_pickle=False) as arrays:
        assert dict(arrays)["genotypes"].shape == (20, 308)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 4}, "seed is 3, not 4"),
        ({"loss": "mean"}, "loss is sum, not mean"),
        ({"tournaments": 999}, "tournaments is 1000, not 999"),
        ({"engine": 0}, "engine is 0"),
    ],
)
def test_a_changed_setting_is_refused_by_name(run, finished, change, message):
    with pytest.raises(InputError, match=message):
        evolve(run, **change)
    assert results(run) == results(finished)


@pytest.mark.parametrize("tournaments", [1000, 2000])
def test_an_edited_config_is_noticed_whether_or_not_work_is_left(run, tournaments):
    config = run / "config.toml"
    config.write_text(config.read_text().replace("passes = 1", "passes = 2"))
    with pytest.raises(InputError, match="other settings: passes is 1, not 2"):
        evolve(run, tournaments=tournaments, quiet=True)


@pytest.mark.parametrize("name", ["notes.txt", "config.toml", "history.csv", "study.toml"])
def test_other_work_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("seed = 1\n")
    with pytest.raises(InputError, match=f"other work .{name}"):
        evolve(tmp_path, **TINY)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["seed = 1\n"]


@pytest.mark.parametrize(
    ("words", "config", "message"),
    [
        (["--tournaments", "0"], "seed = 1", "^tournaments cannot be '0'"),
        (["--strategy", "wisest"], "seed = 1", "^strategy cannot be 'wisest'"),
        (["--strategy", "custom"], "seed = 1", "--teacher-rule"),
        (["--from", "nowhere.npz"], "seed = 1", "nowhere.npz: no such saved population"),
        (["--from", "typed.toml"], "seed = 1", "not a saved population"),
        ([], "mutation_rat = 0.1", "typed.toml: unknown option 'mutation_rat'; did you mean"),
        ([], "seed = 1\nseed = 2", "typed.toml: not valid TOML"),
        ([], "# empty", "typed.toml: holds no settings"),
        ([], "from = 3", "typed.toml: from cannot be 3"),
        ([], "format = 2", "typed.toml: has format 2"),
        ([], "populations = 2", "give it to rcplus study"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, monkeypatch, words, config, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "typed.toml").write_text(config)
    with pytest.raises(InputError, match=message):
        main(["--config", "typed.toml", "--out", "run", *words])
    assert not (tmp_path / "run").exists()


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("checkpoint.npz", flip_a_bit),
        ("checkpoint.npz", lambda path: path.write_bytes(path.read_bytes()[:5000])),
        ("checkpoint.npz", lambda path: path.write_bytes(b"")),
        ("checkpoint.npz", lambda path: np.savez(path, format=np.array([{}], object))),
        ("history.csv", flip_a_bit),
    ],
)
def test_damage_is_named_and_left_as_it_is(run, name, harm):
    harm(run / name)
    before = results(run)
    with pytest.raises(InputError, match=f"{name}.*delete (checkpoint.npz|it,)"):
        evolve(run, tournaments=2000, quiet=True)
    assert results(run) == before


def test_a_newer_checkpoint_is_refused(run):
    np.savez(run / "checkpoint.npz", format=2, **saved.SAVED.read(run / "checkpoint.npz"))
    with pytest.raises(InputError, match=r"has format 2.*newer rc-gym"):
        evolve(run, tournaments=2000, quiet=True)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")),
        lambda path: path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().upper().strip()),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\n\n") + b"1050,1"),
        lambda path: pd.read_csv(path, dtype=float).to_csv(path),
    ],
)
def test_a_history_that_was_saved_again_reads_like_a_clean_one(run, finished, tmp_path, save):
    save(run / "history.csv")
    clean = shutil.copytree(finished, tmp_path / "clean")
    for folder in run, clean:
        evolve(folder, tournaments=1200, quiet=True)
    assert results(run) == results(clean)


def test_a_lost_history_costs_no_population(run, caplog):
    expected = load_population(run)
    records = expected.run(400)
    (run / "history.csv").unlink()
    assert read_study(run).runs[0].finished
    evolve(run, tournaments=1200, quiet=True)
    assert "history.csv has lost its records" in caplog.text
    evolve(run, tournaments=1400, quiet=True)
    assert np.array_equal(load_population(run).phenotypes, expected.phenotypes)
    assert list(pd.read_csv(run / "history.csv").steps) == list(records["steps"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text + text.splitlines()[1], "has several rows"),
        (lambda text: text.replace(",", ";"), "semicolons"),
        (lambda text: text.replace(",", "\t"), "tabs"),
        (lambda text: text.replace("parent,0,3,", "parent,0,4,"), "not of the run"),
        (lambda text: "", "empty"),
    ],
)
def test_a_wrong_summary_is_named(run, edit, message):
    (run / "summary.csv").write_text(edit((run / "summary.csv").read_text()))
    for read in evolve, read_study:
        with pytest.raises(InputError, match=f"summary.csv.*{message}"):
            read(run)


def test_a_population_of_the_shipped_study_is_given_again(tmp_path):
    study = Path(__file__).parents[2] / "docs/findings/study"
    shipped = next(run for run in read_study(study).runs if run.condition == "literal")
    for nth, config in enumerate([shipped.folder, shipped.folder / "config.toml"]):
        main(flags(config=config, tournaments=1000, out=tmp_path / str(nth)))
        (again,) = read_study(tmp_path / str(nth)).runs
        assert list(again.history().steps) == list(shipped.history().steps[:2])
        assert again.settings().config == shipped.settings().config


def test_maps_of_ones_own_are_found_beside_the_file_and_kept_in_the_run(tmp_path):
    (tmp_path / "map.txt").write_text("@.R\n...\n..T\n")
    (tmp_path / "plan.toml").write_text('layouts = ["map.txt", "map.txt"]')
    study = run_study(
        tmp_path / "s",
        config=tmp_path / "plan.toml",
        strategies=["none"],
        populations=1,
        workers=1,
        **TINY,
    )
    (tmp_path / "map.txt").unlink()
    assert len(read_study(study).conditions["none"].layouts) == 2


def test_from_starts_with_saved_weights_under_other_settings(run, tmp_path):
    settings = {"strategy": "none", "record_interval": 50}
    restart = evolve(tmp_path / "b", start=run, tournaments=300, quiet=True, **settings)
    source = load_population(run)
    expected = Population(
        Config(population_size=20, **settings), source.genotypes, source.phenotypes
    )
    expected.run(300)
    assert np.array_equal(load_population(restart).phenotypes, expected.phenotypes)
    again = evolve(tmp_path / "c", config=restart / "config.toml", quiet=True)
    assert results(again) == results(restart)

    with pytest.raises(InputError, match="population_size is 20, not 30"):
        evolve(tmp_path / "d", start=run, population_size=30)
    evolve(run, tournaments=1100, quiet=True)
    with pytest.raises(InputError, match="`from` differs"):
        evolve(restart, start=run)
    with pytest.raises(InputError, match="`from` has changed"):
        evolve(tmp_path / "d", config=restart / "config.toml")
    shutil.rmtree(run)
    assert load_population(evolve(restart, tournaments=400, quiet=True)).tournaments == 400


def test_a_teacher_rule_runs_only_when_named_and_may_not_change(tmp_path):
    folder, mark = tmp_path / "run", tmp_path / "ran"
    (tmp_path / "rule.py").write_text(f"open({str(mark)!r}, 'w').close()\n{RULE}")
    rule = TeacherRule.from_file(tmp_path / "rule.py")
    main(flags(out=folder, teacher_rule=tmp_path / "rule.py", tournaments=500, **SMALL))
    mark.unlink()
    assert (folder / "teacher_rule.py").read_text() == rule.source

    with pytest.raises(InputError, match="--teacher-rule"):
        evolve(folder, tournaments=1000)
    with pytest.raises(InputError, match="the teacher rule differs"):
        evolve(folder, tournaments=1000, teacher_rule=TeacherRule(rule.source + "# changed"))
    with pytest.raises(InputError, match="no strategy names custom"):
        evolve(tmp_path / "other", strategy="none", teacher_rule=rule)
    assert not mark.exists()

    evolve(folder, tournaments=1000, teacher_rule=rule, quiet=True)
    expected = Population(Config(strategy="custom", **SMALL), teacher_rule=rule)
    expected.run(1000)
    assert np.array_equal(load_population(folder, rule).phenotypes, expected.phenotypes)


def test_a_rule_that_fails_at_once_can_be_mended_in_the_same_folder(tmp_path):
    with pytest.raises(InputError, match="returned 20"):
        evolve(tmp_path, teacher_rule=TeacherRule("def choose_teacher(birth): return 20"), **TINY)
    assert not results(tmp_path)
