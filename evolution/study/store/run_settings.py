"""What decides a run or a condition, and how it is stored."""

import hashlib
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from evolution.config import ENGINE_VERSION, Config
from rc_gym.kernels.world.placing import MAPS
from rc_gym.storage.files import Table
from rc_gym.storage.folders import Work

FORMAT = 1
"""The version of a run's or a study's folder, and of every file in it."""
RUN_FILE = "config.toml"
STUDY_FILE = "study.toml"
SUMMARY_FILE = "summary.csv"
RUN, STUDY = Work(RUN_FILE, FORMAT), Work(STUDY_FILE, FORMAT)

FREE_TO_CHANGE = ("tournaments", "populations", "starts", "teacher_rule", "lesson_rule")
"""The goals, where saved founders lie, and what rules are called. Only their digests count."""


class RunSettings(Config):
    """A population's `Config`, how far it runs, and what else its history depends on."""

    tournaments: int = Field(default=2_000_000, ge=1, le=10**12)
    """Tournaments to play. Ask for more later, and the work is extended."""
    stop_at_map: int = Field(default=0, ge=0, le=MAPS)
    """Stop a population as soon as it achieves this map; 0 is never."""
    engine: int = ENGINE_VERSION
    """The version of the engine."""
    starts: tuple[str, ...] = Field(default=(), alias="from")
    """Saved populations to start from."""
    from_digests: tuple[str, ...] = Field(default=(), title="the population named by `from`")
    """A digest of the weights in each."""
    teacher_rule: str = ""
    """The name of the user's teacher rule."""
    lesson_rule: str = ""
    """The name of the user's lesson rule."""
    teacher_rule_digest: str = Field(default="", title="the teacher rule")
    """A digest of the user's teacher rule."""
    lesson_rule_digest: str = Field(default="", title="the lesson rule")
    """A digest of the user's lesson rule."""
    model: str = Field(default="", title="the model's fingerprint")
    """A digest of how the code behaves under these settings. The first release stored none."""

    @property
    def config(self) -> Config:
        return Config(**self.model_dump(include=set(Config.model_fields)))

    def is_finished(self, tournaments: int, highest_map: int) -> bool:
        return tournaments >= self.tournaments or 0 < self.stop_at_map <= highest_map

    def changes(self) -> dict[str, str]:
        """What is not at its default, but for the strategy, the seed and the size of the work."""
        shown = {*Config.model_fields, "stop_at_map", "teacher_rule", "lesson_rule"}
        hidden = "strategy", "seed"
        return {
            name: it for name, it in self.unusual().items() if name in shown and name not in hidden
        }

    def table(self) -> Table:
        """Every setting under its name in TOML."""
        return self.model_dump(by_alias=True)

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.table() | changes)

    def describe(self) -> str:
        """The strategy, and each other setting that is not at its default."""
        words = [f"{name} = {value}" for name, value in self.changes().items()]
        starts = [f"from {start}" for start in self.starts]
        return ", ".join([self.strategy, f"seed {self.seed}", *words, *starts])


class Condition(RunSettings):
    """Populations that differ only in their seeds. Its `seed` is the study's."""

    populations: int = Field(default=100, ge=1, le=10_000)
    """Populations in each condition. Ask for more later, and the work is extended."""
    first_index: int = Field(default=0, ge=0, le=10**9)
    """The index of the first population, for a study run in parts."""

    @property
    def indices(self) -> range:
        return range(self.first_index, self.first_index + self.populations)

    def run_settings(self, name: str, index: int) -> RunSettings:
        """The settings of one population. Indices take the saved populations in turn."""
        table = self.table()
        table["seed"] = population_seed(self.seed, name, index)
        del table["populations"], table["first_index"]
        if self.starts:
            for key in ("from", "from_digests"):
                table[key] = [table[key][index % len(self.starts)]]
        return RunSettings(**table)


def population_seed(study_seed: int, condition: str, index: int) -> int:
    """The seed of a study's population. It has 48 bits, which a float holds exactly."""
    name = np.frombuffer(hashlib.sha256(condition.encode()).digest(), "<u4").tolist()
    sequence = np.random.SeedSequence(study_seed, spawn_key=(*name, index))
    return int(sequence.generate_state(1, np.uint64)[0]) >> 16


def run_path(study: Path, condition: str, index: int) -> Path:
    return study / condition / f"{index:04d}"


def strategy_name(strategy: str) -> str:
    """A strategy as a condition's name: `fittest:0.8,random:0.2` is `fittest=0.8+random=0.2`."""
    return strategy.replace(":", "=").replace(",", "+")
