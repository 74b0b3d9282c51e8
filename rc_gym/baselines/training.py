"""Training an RL baseline into a folder, from which it can go on."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rc_gym.baselines.curves import plot_curve, read_curve
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.baselines.training_settings import (
    CHECKPOINT_FILE,
    SETTINGS_FILE,
    Training,
    read_settings,
    write_settings,
)
from rc_gym.errors import InputError

LOG_FORMATS = ("csv", "json", "log", "stdout", "tensorboard")
_LOCK_FILE = ".lock"


def train(
    out: str | Path, *, logs: Sequence[str] = ("csv",), progress: bool = False, **options: Any
) -> TrainedAgent:
    """Train an agent in the folder `out`. The options are the fields of `Training`.

    If the folder holds a run, that run goes on from its last record: an option left out keeps its
    saved value, and only `total_steps` may differ. `logs` are the formats of SB3's logger.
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
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another process is training there") from None
    with lock:
        settings = _settings_for(folder, options)
        write_settings(folder, settings)
        from rc_gym.baselines.recording import learn_and_record

        learn_and_record(folder, settings, logs, progress)
        plot_curve(folder, read_curve(folder), settings.summary)
        return TrainedAgent.load(folder)


def _settings_for(folder: Path, options: dict[str, Any]) -> Training:
    if not (folder / SETTINGS_FILE).is_file():
        leftovers = _LOCK_FILE, f"{SETTINGS_FILE}.partial"
        if folder.exists() and any(path.name not in leftovers for path in folder.iterdir()):
            raise InputError(f"{folder}: holds other work; choose an empty or a new folder")
        return Training(**options)
    if (folder / WEIGHTS_FILE).exists() and not (folder / CHECKPOINT_FILE).exists():
        raise InputError(f"{folder}: has an agent but no {CHECKPOINT_FILE} to go on from")
    saved = read_settings(folder)
    # With another algorithm, the saved one's own settings would be blamed in its place.
    same_kind = str(options.get("algorithm", saved.algorithm)).lower() == saved.algorithm
    settings = saved.replace(**options) if same_kind else Training(**options)
    for name in "algorithm", *options:
        new, old = getattr(settings, name), getattr(saved, name)
        if new != old and name != "total_steps":
            raise InputError(f"{folder}: holds a run whose {name} is {old}, not {new}")
    if settings.total_steps < saved.total_steps:
        raise InputError(f"{folder}: holds a run of {saved.total_steps} steps, which cannot shrink")
    return settings
