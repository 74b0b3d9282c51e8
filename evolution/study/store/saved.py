"""Saved populations: NumPy archives that hold no pickle and no time."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evolution.population import Population
from evolution.study.store.run_settings import FORMAT, RunSettings, check_format
from evolution.study.store.settings_files import blaming
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError
from rc_gym.storage.files import replacing

CHECKPOINT_FILE = "checkpoint.npz"
MAX_SAVED_BYTES = 64 << 20

State = dict[str, NDArray[Any]]


class DamagedError(InputError):
    """A stored file that is not what was written."""


def write_saved(path: Path, settings: RunSettings, state: Mapping[str, NDArray[Any]]) -> None:
    # Neither the run's length nor where its founders lie has any bearing on what is saved.
    described = settings.model_dump(exclude={"tournaments", "starts"})
    header = {"format": np.array(FORMAT), "settings": np.array(json.dumps(described).encode())}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in (header | dict(state)).items():
            entry = zipfile.ZipInfo(f"{name}.npy")  # dated 1980, whenever it is written
            entry.create_system = 3  # and marked as from Unix, wherever
            with archive.open(entry, "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_saved(path: Path) -> tuple[RunSettings, State]:
    """The settings and arrays in a saved population, or in a run folder's checkpoint."""
    path = path / CHECKPOINT_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such saved population")
    damaged = DamagedError(f"{path}: damaged, or not a saved population")
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_SAVED_BYTES:
                    raise InputError(f"{path}: larger than the limit of 64 MB")
                # Reading a member whole is what verifies its checksum.
                state = {
                    name.removesuffix(".npy"): np.load(
                        io.BytesIO(archive.read(name)), allow_pickle=False
                    )
                    for name in archive.namelist()
                }
            check_format(state.pop("format").item(), path)
            with blaming(path):
                settings = RunSettings(**json.loads(state.pop("settings").item()))
        except InputError:
            raise
        except Exception:  # zipfile and NumPy answer damage with a dozen kinds of error
            raise damaged from None
    if not {"genotypes", "phenotypes"} <= state.keys():
        raise damaged
    return settings, state


def load_population(path: str | Path, teacher_rule: TeacherRule | None = None) -> Population:
    """A saved population, or a run folder's latest, ready to inspect or to advance."""
    settings, state = read_saved(Path(path))
    with blaming(path):
        return Population.from_state(settings.config, state, teacher_rule)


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
