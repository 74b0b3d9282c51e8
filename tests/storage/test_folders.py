"""What every kind of work does when the disk, the system or another program is in its way."""

import errno
import fcntl
import os
import subprocess
from pathlib import Path

import pytest
from made_up_studies import write_study
from study_tools import RCPLUS, SMALL, TINY, errors_at_exit, flags, results, started

from evolution import evolve, run_study, write_report
from evolution.study import evolving
from evolution.study.store.run_settings import Condition
from rc_gym import train
from rc_gym.baselines.curves import read_curve
from rc_gym.errors import InputError
from rc_gym.storage.folders import claiming

TRAINING = {"total_steps": 256, "n_envs": 2, "batch_size": 64, "width": 4, "record_courses": 1}


@pytest.fixture(autouse=True)
def without_pictures(monkeypatch):
    monkeypatch.setattr(evolving, "_draw", lambda folder: None)


def report(out):
    study = out.with_name(f"{out.name}-study")
    if not study.exists():
        write_study(study, {"a": Condition(populations=1, tournaments=1, variety=False)})
        (study / "summary.csv").unlink()
    write_report(study, out=out)


WORKS = {
    "config.toml": lambda out: evolve(out, **TINY),
    "study.toml": lambda out: run_study(out, strategies=["none"], populations=1, workers=1, **TINY),
    "training.toml": lambda out: train(out, **TRAINING),
    "report.json": report,
}


@pytest.mark.parametrize("first_file", WORKS)
def test_each_kind_of_work_keeps_its_folder_alike(tmp_path, monkeypatch, first_file):
    work, out = WORKS[first_file], tmp_path / "out"
    with claiming(out), pytest.raises(InputError, match="in use by another process"):
        work(out)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="same command") as caught:
        patch.setattr(os, "fsync", full)
        work(out)
    assert caught.value.filename.startswith(str(out))

    for litter in ".DS_Store", "Thumbs.db", f"{first_file}.partial":
        (out / litter).touch()
    work(out)
    assert not list(out.glob("*.partial"))
    for other in WORKS.keys() - {first_file}:
        with pytest.raises(InputError, match="holds other work"):
            WORKS[other](out)


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS])
def test_a_disk_without_locks_still_keeps_a_second_process_out(tmp_path, monkeypatch, number):
    def no_locks(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", no_locks)
    with claiming(tmp_path), pytest.raises(InputError, match="in use by another process"):
        evolve(tmp_path, **TINY)
    assert (evolve(tmp_path, **TINY) / "summary.csv").exists()


def hold_open(monkeypatch, held, until):
    """Deny writes to a file as Windows does. Returns the list of denials."""
    denials, replace, open_ = [], Path.replace, Path.open

    def deny(path):
        if path == held and path.exists() and not until(denials):
            denials.append(path)
            assert len(denials) < 100, "the work does not go on"
            raise PermissionError(errno.EACCES, "Access denied", str(path))

    def guarded_open(path, mode="r", *rest, **keywords):
        if "a" in mode:
            deny(path)
        return open_(path, mode, *rest, **keywords)

    monkeypatch.setattr(Path, "replace", lambda path, to: deny(Path(to)) or replace(path, to))
    monkeypatch.setattr(Path, "open", guarded_open)
    return denials


@pytest.mark.parametrize(
    "name",
    [
        "summary.csv",
        *(f"none/0000/{name}" for name in ("checkpoint.npz", "history.csv", "summary.csv")),
    ],
)
def test_a_study_goes_on_while_a_file_is_held_open(tmp_path, monkeypatch, name):
    settings = TINY | {"strategies": ["none"], "workers": 1}
    out = run_study(tmp_path / "a", populations=1, **settings | {"tournaments": 500})
    last = out / "none/0001/summary.csv"
    denials = hold_open(monkeypatch, out / name, until=lambda _: last.exists())
    run_study(out, populations=2, **settings)
    assert denials
    assert results(out) == results(run_study(tmp_path / "b", populations=2, **settings))


def test_training_goes_on_while_its_curve_is_held_open(tmp_path, monkeypatch):
    denials = hold_open(monkeypatch, tmp_path / "curve.csv", until=lambda seen: len(seen) > 5)
    train(tmp_path, record_interval=64, **TRAINING)
    assert denials
    assert read_curve(tmp_path)["steps"].tolist() == [0, 64, 128, 192, 256]


def test_any_folders_name_can_be_printed_to_a_narrow_pipe(tmp_path):
    out = tmp_path / os.fsdecode("Łukasz 実験 ".encode() + b"\xff")
    done = subprocess.run(
        [*RCPLUS, "evolve", *flags(out=out, tournaments=100, **SMALL)],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0, done.stderr
    assert rb"\u0141ukasz" in done.stdout
    with pytest.raises(InputError, match="its name is not UTF-8"):
        evolve(tmp_path / "next", start=out)


def test_a_reader_that_has_seen_enough_ends_a_command_quietly(tmp_path):
    with started(*RCPLUS, "study", "--dry-run", cwd=tmp_path) as process:
        process.stdout.close()
        assert "rror" not in (errors := errors_at_exit(process))
    assert "pipe" not in errors
    assert process.returncode == 141
