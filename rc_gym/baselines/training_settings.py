"""What decides a training run, and how it is stored."""

import shlex
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import gymnasium as gym
from pydantic import Field, model_validator

from rc_gym.storage.archives import Archive
from rc_gym.storage.files import blaming
from rc_gym.storage.folders import Work
from rc_gym.storage.settings import as_stored, write_table
from rc_gym.task import Task

FORMAT = 1
"""The version of a training folder, and of every file in it."""
SETTINGS_FILE, CHECKPOINT_FILE = "training.toml", "checkpoint.npz"
TRAINING = Work(SETTINGS_FILE, FORMAT)
ARRAYS = Archive("an archive of plain arrays", FORMAT, max_megabytes=512, compressed=True)
ONLY_IN_FILES = ("engine", "model")
DIRECT_SEAT, ANIMAT_SEAT = "RCPlus-v0", "RCPlus-Animat-v0"
DQN_EPSILON = 0.05
"""The share of random actions that DQN's exploration falls to."""
MAX_ROLLOUT = 1 << 18

_PPO = {"n_steps": 32, "batch_size": 1024, "n_epochs": 4, "gae_lambda": 0.9, "ent_coef": 0.01}
DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": {"n_envs": 256, "learning_rate": 2e-3, **_PPO},
    "a2c": {"n_envs": 64, "learning_rate": 2e-3, "n_steps": 8, "gae_lambda": 0.9, "ent_coef": 0.03},
    "dqn": {"n_envs": 64, "learning_rate": 1e-3, "n_steps": 2, "batch_size": 256},
}
"""Each algorithm's own settings. It has no use for those that only others have."""


class Training(Task):
    """The settings of a run, the task's among them. `None` stands for the algorithm's default."""

    FIRST_RELEASE: ClassVar[dict[str, Any]] = {"engine": 1}

    algorithm: Literal["ppo", "a2c", "dqn"] = "ppo"
    """The learner."""
    env: str = DIRECT_SEAT
    """The env to train in, such as RCPlus-Animat-v0 or RCPlus-Map1-v0."""
    total_steps: int = Field(default=5_000_000, ge=1, le=10**12)
    """Env steps to train for, rounded up to whole rollouts."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """The seed of every random choice."""
    observation: Literal["default", "features", "grid", "view", "inputs"] = "default"
    """What the agent sees."""
    reward: Literal["sparse", "progress"] = "sparse"
    """sparse is 1 for each map. progress adds a reward that points the way to the raft."""
    curriculum: bool = False
    """Whether episodes are single maps, unlocked in order."""
    input_novelty: float = Field(default=0.0, ge=0, le=100)
    """The weight of a bonus for rarely met values of the animat's 10 inputs; 0 is none."""
    position_novelty: float = Field(default=0.0, ge=0, le=100)
    """The weight of a bonus for rarely visited cells; 0 is none."""
    width: int = Field(default=128, ge=1, le=1024)
    """Units in each of the two hidden layers."""
    gamma: float = Field(default=0.99, ge=0, le=1)
    """The discount."""
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    """The rate at the start. It falls in a line toward 0."""
    n_envs: int | None = Field(default=None, ge=2, le=4096)
    """Envs side by side."""
    n_steps: int | None = Field(default=None, ge=1, le=4096)
    """Steps of each env between updates."""
    batch_size: int | None = Field(default=None, ge=2, le=65_536)
    """Steps in a minibatch (PPO, DQN)."""
    n_epochs: int | None = Field(default=None, ge=1, le=100)
    """Passes over each rollout (PPO)."""
    gae_lambda: float | None = Field(default=None, ge=0, le=1)
    """The lambda of the advantage estimate (PPO, A2C)."""
    ent_coef: float | None = Field(default=None, ge=0, le=10)
    """The weight of the entropy bonus (PPO, A2C)."""
    record_interval: int = Field(default=250_000, ge=1, le=10**12)
    """Env steps between points of the learning curve. Each is also a checkpoint."""
    record_courses: int = Field(default=200, ge=1, le=100_000)
    """Unseen courses played for each point."""
    engine: Literal[1, 2] = 2
    """The version of the schedules. In 1, the last update had a rate of 0."""
    model: str = Field(default="", title="the model's fingerprint")
    """A digest of how the env behaves under these settings. The first release stored none."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults of the algorithm, and the task that the env's name stands for."""
        name = str(given.get("env", DIRECT_SEAT))
        ours = {key: spec for key, spec in gym.registry.items() if _is_ours(spec)}
        if name not in ours:
            raise ValueError(f"env cannot be {name!r:.60}: choose from {', '.join(ours)}")
        task = {key: value for key, value in ours[name].kwargs.items() if key in Task.model_fields}
        algorithm = str(given.get("algorithm", "ppo")).lower()
        chosen = {key: value for key, value in given.items() if value is not None}
        return task | DEFAULTS.get(algorithm, {}) | chosen | {"algorithm": algorithm}

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        for name in DEFAULTS["ppo"].keys() - DEFAULTS[self.algorithm].keys():
            if getattr(self, name) is not None:
                raise ValueError(f"{self.algorithm} has no setting {name}")
        if self.rollout > MAX_ROLLOUT:
            raise ValueError(f"n_envs times n_steps is above the limit of {MAX_ROLLOUT}")
        if self.algorithm == "dqn" and self.env == ANIMAT_SEAT:
            raise ValueError(f"dqn cannot act in {ANIMAT_SEAT}, whose actions have many parts")
        return self

    @property
    def rollout(self) -> int:
        """Env steps between updates."""
        return (self.n_envs or 0) * (self.n_steps or 0)

    @property
    def whole_steps(self) -> int:
        """`total_steps`, rounded up to whole rollouts."""
        return -(-self.total_steps // self.rollout) * self.rollout

    @property
    def seat(self) -> str:
        """The plain env in which the agent plays."""
        return ANIMAT_SEAT if self.env == ANIMAT_SEAT else DIRECT_SEAT

    @property
    def env_settings(self) -> dict[str, Any]:
        """Keywords for `gym.make`."""
        observation = None if self.observation == "default" else self.observation
        return self.task_settings() | {"observation": observation}

    @property
    def aids(self) -> list[str]:
        """All that training added to the plain env, in words."""
        used = {
            "progress reward": self.reward == "progress",
            "curriculum": self.curriculum,
            f"input novelty {self.input_novelty:g}": self.input_novelty > 0,
            f"position novelty {self.position_novelty:g}": self.position_novelty > 0,
        }
        return [aid for aid, is_used in used.items() if is_used]

    @property
    def summary(self) -> str:
        """The learner, its env and its aids, in a line."""
        return f"{self.algorithm.upper()} in {self.env}, {', '.join(self.aids) or 'sparse reward'}"

    @property
    def command(self) -> str:
        """The command that trains with these settings."""
        plain = Training(algorithm=self.algorithm, env=self.env)
        words = ["rcplus train"]
        for name, value in self.model_dump(exclude=set(ONLY_IN_FILES)).items():
            if name in ("algorithm", "env", "total_steps", "seed") or value != getattr(plain, name):
                flag = FLAGS.get(name, name).replace("_", "-")
                if isinstance(value, bool):
                    words.append(f"--{flag}" if value else f"--no-{flag}")
                else:
                    values = value if isinstance(value, tuple) else [value]
                    words.append(f"--{flag} {shlex.join(map(str, values))}")
        return " ".join(words)


FLAGS = {"total_steps": "steps", "steps": "map-steps"}
"""Where `rcplus train` has another name for a setting, since `--steps` is the budget there."""


def _is_ours(spec: gym.envs.registration.EnvSpec) -> bool:
    return str(spec.entry_point).startswith("rc_gym.")


def write_settings(folder: Path, settings: Training) -> None:
    table = {"format": FORMAT} | settings.model_dump(exclude_none=True)
    if (
        not (folder / SETTINGS_FILE).exists()
        or read_settings(folder).model_dump() != settings.model_dump()
    ):
        write_table(folder / SETTINGS_FILE, table, comment=settings.command)


def read_settings(folder: Path) -> Training:
    table = TRAINING.read(folder)
    with blaming(folder / SETTINGS_FILE):
        return Training(**as_stored(Training, table))
