"""What decides a run or a condition, and how it is stored."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from evolution.config import ENGINE_VERSION, Config
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError

FORMAT = 1
"""The version of a run's or a study's folder, and of every file in it."""
RUN_FILE = "config.toml"
STUDY_FILE = "study.toml"
SUMMARY_FILE = "summary.csv"

Table = dict[str, Any]

# A name is a folder, a CSV cell and text in a page, so it holds nothing that acts in any of them.
_NAME = re.compile(r"[^\W_][\w .+=-]{0,119}(?<![ .])")


class RunSettings(Config):
    """A population's `Config`, how far it runs, and what else its history depends on."""

    tournaments: int = Field(default=2_000_000, ge=1, le=10**12)
    """Tournaments to play. Ask for more later, and the work is extended."""
    engine: int = ENGINE_VERSION
    """The version of the engine."""
    starts: tuple[str, ...] = Field(default=(), alias="from")
    """Saved populations to start from."""
    from_digests: tuple[str, ...] = ()
    """A digest of the weights in each."""
    teacher_rule_digest: str = ""
    """A digest of the user's teacher rule. The rule itself is never stored."""

    @property
    def config(self) -> Config:
        return Config(**self.model_dump(include=set(Config.model_fields)))

    def rule_from(self, offered: TeacherRule | None) -> TeacherRule | None:
        """The user's rule, if this strategy has a use for it."""
        return offered if "custom" in self.teacher_shares else None

    def table(self) -> Table:
        """Every setting under its name in TOML."""
        return self.model_dump(by_alias=True)

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.table() | changes)

    def describe(self) -> str:
        """The strategy, and each other setting that is not at its default."""
        unusual = self.model_dump(
            include=Config.model_fields.keys() - {"strategy", "seed"}, exclude_defaults=True
        )
        words = [f"{name} = {value}" for name, value in unusual.items()]
        starts = [f"from {start}" for start in self.starts]
        return ", ".join([self.strategy, f"seed {self.seed}", *words, *starts])

    def difference(self, other: "RunSettings", ignore: Collection[str] = ()) -> str | None:
        """Name the first setting that differs. Of a saved population, only the weights count."""
        theirs = other.table()
        for name, value in self.table().items():
            if name in ignore or name == "from" or value == theirs.get(name, value):
                continue
            if name == "from_digests":
                return "the population named by `from` differs"
            if name == "teacher_rule_digest":
                return "the teacher rule differs"
            return f"{name} is {value}, not {theirs[name]}"
        return None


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


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name.lower().startswith((STUDY_FILE, SUMMARY_FILE)):
        raise InputError(
            f"{name!r:.140} cannot name a condition: use up to 120 letters, digits, spaces and "
            "_ . + = -, with a letter or digit first"
        )
    return name


def check_format(found: object, path: object) -> None:
    if found != FORMAT:
        raise InputError(
            f"{path}: has format {found!r:.20}, but this rc-gym reads format {FORMAT}; "
            "a newer format needs a newer rc-gym"
        )
