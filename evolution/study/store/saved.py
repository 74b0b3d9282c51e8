"""Saved populations."""

import hashlib
from pathlib import Path

import numpy as np

from evolution.population import Population, RuleSource
from evolution.study.store.run_settings import FORMAT, FREE_TO_CHANGE, RunSettings
from rc_gym.errors import InputError
from rc_gym.storage.archives import Archive, Arrays
from rc_gym.storage.files import DamagedError, blaming
from rc_gym.storage.settings import pack, unpack

CHECKPOINT_FILE = "checkpoint.npz"
SAVED = Archive("a saved population", FORMAT, max_megabytes=256)

State = Arrays


def write_saved(path: Path, settings: RunSettings, state: State) -> None:
    # What is free to change has no bearing on what is saved.
    SAVED.write(path, {"settings": pack(settings, exclude=set(FREE_TO_CHANGE))} | state)


def read_saved(path: Path) -> tuple[RunSettings, State]:
    """The settings and arrays in a saved population, or in a run folder's checkpoint."""
    path = path / CHECKPOINT_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such saved population")
    state = SAVED.read(path)
    if not {"settings", "genotypes", "phenotypes"} <= state.keys():
        raise SAVED.damaged(path)
    return unpack(RunSettings, state.pop("settings"), path), state


def load_population(
    path: str | Path, teacher_rule: RuleSource | None = None, lesson_rule: RuleSource | None = None
) -> Population:
    """A saved population, or a run folder's latest, ready to inspect or to advance.

    Args:
        path: A saved population's `.npz` file, or a run folder.
        teacher_rule: Your own rule, if the population's strategy names `custom`.
        lesson_rule: Your own rule, if the population had one.
    """
    settings, state = read_saved(Path(path))
    with blaming(path):
        if settings.lesson_rule_digest and lesson_rule is None:
            raise InputError("it learns by a rule of your own, so give that as lesson_rule")
        return Population.from_state(settings.config, state, teacher_rule, lesson_rule)


def take_mark(state: State, path: Path) -> tuple[int, int, int]:
    """A checkpoint's tournaments, and the size and checksum of its history."""
    match state.pop("mark", np.empty(0)).tolist():
        case [int(held), int(size), int(crc)]:
            return held, size, crc
    raise DamagedError(f"{path}: not a checkpoint")


def tournaments_saved(folder: Path) -> int:
    """How far a run has come. A damaged one counts for nothing."""
    try:
        return take_mark(read_saved(folder)[1], folder)[0]
    except InputError:
        return 0


def weights_digest(state: State) -> str:
    return hashlib.sha256(state["genotypes"].tobytes() + state["phenotypes"].tobytes()).hexdigest()


def read_founders(settings: RunSettings) -> State:
    """The weights that a run starts from, or nothing if they are random."""
    if not settings.starts:
        return {}
    _, state = read_saved(Path(settings.starts[0]))
    if (weights_digest(state),) != settings.from_digests:
        raise InputError(f"{settings.starts[0]}: no longer the population that `from` named")
    return {name: state[name] for name in ("genotypes", "phenotypes")}
