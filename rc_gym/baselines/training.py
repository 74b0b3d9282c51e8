"""Training an RL baseline into a folder, from which it can go on."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rc_gym.baselines.curves import plot_curve, read_curve
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.baselines.training_settings import (
    ARRAYS,
    CHECKPOINT_FILE,
    FLAGS,
    SETTINGS_FILE,
    TRAINING,
    Training,
    read_settings,
)
from rc_gym.errors import InputError
from rc_gym.storage.files import Table, blaming, read_text
from rc_gym.storage.folders import claiming
from rc_gym.storage.settings import as_stored, check_goal, check_same, unpack

LOG_FORMATS = ("csv", "json", "log", "stdout", "tensorboard")


def train(
    out: str | Path, *, logs: Sequence[str] = ("csv",), progress: bool = False, **options: Any
) -> TrainedAgent:
    """Train an agent in the folder `out`, or go on from the last record of the run there.

    Args:
        out: The run's folder.
        logs: The formats of SB3's logger: csv, json, log, stdout or tensorboard.
        progress: Show a progress bar.
        **options: The fields of `Training`. For a run that goes on, one that is left out keeps its
            saved value, and only `total_steps` may differ.
    """
    if not find_spec("stable_baselines3"):
        raise InputError('training needs Stable-Baselines3: pip install "rc-gym[rl]"')
    if unknown := set(logs) - set(LOG_FORMATS):
        raise InputError(
            f"a log cannot be {unknown.pop()!r:.60}: choose from {', '.join(LOG_FORMATS)}"
        )
    if "tensorboard" in logs and not find_spec("tensorboard"):
        raise InputError("that log needs TensorBoard: pip install tensorboard")
    folder = Path(out)
    _settings_for(folder, options)  # refuses bad input before anything is made
    with claiming(folder):
        from rc_gym.baselines.fingerprint import fingerprinted
        from rc_gym.baselines.recording import learn_and_record

        settings = fingerprinted(folder, _settings_for(folder, options))
        learn_and_record(folder, settings, logs, progress)
        plot_curve(folder, read_curve(folder), settings.summary)
        return TrainedAgent.load(folder)


def _settings_for(folder: Path, options: Table) -> Training:
    if not TRAINING.holds(folder):
        return Training(**options).replace(model="")
    if (folder / WEIGHTS_FILE).exists() and not (folder / CHECKPOINT_FILE).exists():
        raise InputError(f"{folder}: has an agent but no {CHECKPOINT_FILE} to go on from")
    saved = read_settings(folder)
    # With another algorithm, the saved one's own settings would be blamed in its place.
    same_kind = str(options.get("algorithm", saved.algorithm)).lower() == saved.algorithm
    settings = (
        saved.replace(**options) if same_kind else Training(**saved.task_settings() | options)
    )
    check_same(folder, saved, settings, ignore=["total_steps"])
    if (path := folder / CHECKPOINT_FILE).exists():
        state = ARRAYS.read(path)
        if "steps" not in (state["curve"].dtype.names or () if "curve" in state else ()):
            raise ARRAYS.damaged(path)
        if "settings" in state:
            check_same(folder, unpack(Training, state["settings"], path), settings, ["total_steps"])
        elif not saved.model:
            check_same(folder, _as_first_commanded(folder) or saved, settings, ["total_steps"])
        if (reached := int(state["curve"]["steps"].max(initial=0))) > settings.whole_steps:
            check_goal(folder, "total_steps", settings.total_steps, reached)
    return settings


def _as_first_commanded(folder: Path) -> Training | None:
    """The first release's checkpoints hold no settings, but the command atop its file does."""
    command = read_text(folder / SETTINGS_FILE).partition("\n")[0]
    names = {flag: name for name, flag in FLAGS.items()}
    table = {
        names.get(flag, flag.replace("-", "_")): value or not negated
        for negated, flag, value in re.findall(r" --(no-)?(\S+)(?: (?!--)(\S+))?", command)
    }
    with blaming(folder / SETTINGS_FILE):
        return Training(**as_stored(Training, table)) if table else None
