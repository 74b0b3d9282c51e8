"""Running a learner, with a point of the curve and a checkpoint at every record."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, make_output_format
from tqdm import tqdm

from rc_gym.baselines.checkpoints import restore, state_of, weights_of
from rc_gym.baselines.curves import MAP_COLUMNS, POINT, Curve, write_curve
from rc_gym.baselines.learners import lean_torch, make_model, own_randomness
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.baselines.training_settings import ARRAYS, CHECKPOINT_FILE, Training, write_settings
from rc_gym.evaluation import evaluate
from rc_gym.kernels.world.rules import WON_RAFT
from rc_gym.storage.files import blaming
from rc_gym.storage.held_files import unless_held
from rc_gym.storage.settings import pack


def learn_and_record(folder: Path, settings: Training, logs: Sequence[str], progress: bool) -> None:
    """Train up to `settings.total_steps`, from the folder's checkpoint if it has one."""
    with lean_torch(), own_randomness():
        model, curve = make_model(settings), np.empty(0, POINT)
        if (path := folder / CHECKPOINT_FILE).exists():
            state = ARRAYS.read(path)
            with blaming(path):
                restore(model, state, settings.total_steps)
            curve = state["curve"]
        write_settings(folder, settings)
        done = model.num_timesteps
        total = max(settings.total_steps, done)
        # SB3 starts each log afresh, so each stretch of training gets its own.
        log_folder = str(folder / "logs" / f"from-{done}")
        kinds = logs if done < total else ()
        logger = Logger(log_folder, [make_output_format(kind, log_folder) for kind in kinds])
        model.set_logger(logger)
        bar = tqdm(total=total, initial=done, unit=" steps", unit_scale=True, disable=not progress)
        with bar, closing(logger):
            recorder = _Recorder(folder, settings, curve, bar)
            no_interval: Any = None
            model.learn(total - done, recorder, no_interval, reset_num_timesteps=False)


class _Recorder(BaseCallback):
    """Records between rollouts, when the learner has used all that it collected."""

    def __init__(self, folder: Path, settings: Training, curve: Curve, bar: "tqdm[Any]") -> None:
        super().__init__()
        self.folder, self.settings, self.curve, self.bar = folder, settings, curve, bar

    def _on_training_start(self) -> None:
        self._since = time.thread_time()
        if not len(self.curve):
            self._record()
            self._save()

    def _on_rollout_start(self) -> None:
        steps, interval = self.model.num_timesteps, self.settings.record_interval
        self.bar.update(steps - self.bar.n)
        if steps // interval > self.curve["steps"][-1] // interval:
            self._record()
            with unless_held():
                self._save()

    def _on_step(self) -> bool:
        return True

    def _on_training_end(self) -> None:
        self.bar.update(self.settings.total_steps - self.bar.n)
        if self.model.num_timesteps > self.curve["steps"][-1]:
            self._record()
            self._save()
        else:
            self._publish()  # in case the last run was cut off just after its checkpoint

    def _record(self) -> None:
        seconds = self.curve["cpu_seconds"].max(initial=0) + time.thread_time() - self._since
        agent = TrainedAgent(self.settings, weights_of(self.model))
        played = evaluate(agent, self.settings.record_courses)
        maps = played.maps_completed.mean()
        by_raft = np.mean(played.outcomes == WON_RAFT)
        success = np.pad(played.success, (0, len(MAP_COLUMNS) - len(played.success)))
        point = self.model.num_timesteps, seconds, maps, *success, by_raft
        self.curve = np.append(self.curve, np.array(point, POINT))
        self.logger.record("eval/maps_completed", maps)
        self.model.dump_logs()
        self.bar.set_postfix_str(f"{maps:.2f} maps", refresh=False)
        self._since = time.thread_time()

    def _save(self) -> None:
        own = {"curve": self.curve, "settings": pack(self.settings, exclude=set())}
        ARRAYS.write(self.folder / CHECKPOINT_FILE, state_of(self.model) | own)
        self._publish()
        self._since = time.thread_time()

    def _publish(self) -> None:
        ARRAYS.write(self.folder / WEIGHTS_FILE, weights_of(self.model))
        write_curve(self.folder, self.curve)
