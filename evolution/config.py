"""The settings of one population."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from evolution.anatomy import Anatomy
from rc_gym.errors import InputError
from rc_gym.task import Task

ENGINE_VERSION = 1
"""Goes up whenever one seed would give another history."""

TEACHERS = ("best-parent", "fittest", "oldest", "random", "youngest", "custom")
PUBLISHED_STRATEGIES = TEACHERS[:5]
CONTROLS = ("none", "noise-only", "imitation-only", "sham")
MAX_SEASONS = 100


class Config(Anatomy, Task):
    """A population's settings. Those of `Task` are among them.

    Args:
        strategy: Who teaches a child: "best-parent", "fittest", "oldest", "random", "youngest",
            "custom", a mix such as "fittest:0.8,random:0.2", or a control: "none", "noise-only",
            "imitation-only" or "sham".
        seed: The seed of every random choice.
        population_size: Animats in the population.
        hidden: Hidden units in the network, from 1 to 32.
        biases: Whether each hidden unit and each output has a bias.
        iota: The drive of a cell that attracts or repels.
        stuck: What an animat with no higher neighbour does: "stay" or "roam".
        mutation_rate: The chance that a gene mutates. By default, one over the number of genes.
        mutation_sd: The standard deviation of a mutation.
        transcription_errors: Weights overwritten in each phenotype.
        transcription: Whether an error is "continuous" in [-1, 1] or "discrete".
        imitation_probability: The chance that a child is taught.
        learning_rate: The rate of back-propagation.
        passes: Lessons for each step of the teacher.
        loss: Whether the squared error is the "mean" or the "sum" over the outputs.
        target: Whether a child copies the teacher's "raw" or "resolved" outputs.
        clip_learned: Whether learned weights stay in [-1, 1].
        inheritance: "darwinian", or "lamarckian" to write the phenotype back into the genotype.
        copy_rate: The share of children that are a copy of the winner's genotype.
        replacement: Who leaves: the "loser", or that of a separate "tournament".
        selection: Whether the higher score wins a tournament.
        seasons: Changes to the task that take turns, such as `[{}, {"raft_parts": False}]`.
        season_length: Tournaments in each season.
        record_interval: Tournaments between records.
        variety: Whether records measure variety.
    """

    FIRST_RELEASE: ClassVar[dict[str, Any]] = (
        Task.FIRST_RELEASE | Anatomy.FIRST_RELEASE | {"inheritance": "darwinian", "seasons": ()}
    )

    strategy: str = "best-parent"
    """Who teaches a child: best-parent, fittest, oldest, random, youngest, or custom (your own
    rule); a mix drawn per birth, such as fittest:0.8,random:0.2; or one of the controls none,
    noise-only, imitation-only and sham."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of every random choice."""
    population_size: int = Field(default=100, ge=2, le=10_000)
    """Animats in the population."""
    mutation_rate: float = Field(default=1 / 308, ge=0, le=1)
    """The chance that a gene mutates. By default it is one over the number of genes."""
    mutation_sd: float = Field(default=0.4, ge=0, le=100)
    """The standard deviation of a mutation."""
    transcription_errors: int = Field(default=2, ge=0)
    """Weights overwritten in each phenotype. The controls none and imitation-only have none."""
    transcription: Literal["continuous", "discrete"] = "continuous"
    """Whether an error is uniform in [-1, 1] or one of -1, 0 and 1."""
    imitation_probability: float = Field(default=1.0, ge=0, le=1)
    """The chance that a child is taught. The controls none and noise-only never teach."""
    learning_rate: float = Field(default=1.0, ge=0, le=100)
    """The rate of back-propagation."""
    passes: int = Field(default=1, ge=1, le=100)
    """Steps of back-propagation for each step of the teacher."""
    loss: Literal["mean", "sum"] = "mean"
    """Whether the squared error is averaged or summed over the 67 outputs."""
    target: Literal["raw", "resolved"] = "raw"
    """Whether a child copies the teacher's tanh outputs or their -1, 0 and 1."""
    clip_learned: bool = False
    """Whether learned weights stay in [-1, 1]."""
    inheritance: Literal["darwinian", "lamarckian"] = "darwinian"
    """Whether a child's genes stay as they were made, or become its phenotype after the lessons,
    clipped to [-1, 1]."""
    copy_rate: float = Field(default=0.0, ge=0, le=1)
    """The share of children that are a copy of the winner's genotype, with no crossover or
    mutation."""
    replacement: Literal["loser", "tournament"] = "loser"
    """Who leaves: the tournament's loser, or the loser of a separate tournament."""
    selection: bool = True
    """Whether the higher score wins a tournament. Without selection, a coin decides."""
    seasons: tuple[dict[str, Any], ...] = ()
    """Changes to the task that take turns without end, such as raft_parts=true
    raft_parts=false,traps=20."""
    season_length: int = Field(default=10_000, ge=1, le=10**12)
    """Tournaments in each season."""
    record_interval: int = Field(default=500, ge=1, le=10**9)
    """Tournaments between records."""
    variety: bool = True
    """Whether records measure variety."""

    @field_validator("strategy")
    @classmethod
    def _normalise_strategy(cls, strategy: str) -> str:
        """One spelling for each strategy, since a study's names and seeds come from it."""
        strategy = "".join(strategy.lower().split())
        if strategy in CONTROLS:
            return strategy
        shares = _parse_mix(strategy)
        if len(shares) == 1:
            return next(iter(shares))
        return ",".join(f"{name}:{share}" for name, share in sorted(shares.items()))

    @field_validator("seasons", mode="before")
    @classmethod
    def _read_seasons(cls, seasons: Any) -> tuple[Mapping[str, Any], ...]:
        if not isinstance(seasons, list | tuple) or len(seasons) > MAX_SEASONS:
            raise ValueError(f"it must list at most {MAX_SEASONS} changes to the task")
        return tuple(_parse_changes(each) if isinstance(each, str) else each for each in seasons)

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.transcription_errors > self.weight_count:
            raise ValueError(
                f"transcription_errors cannot be {self.transcription_errors}: "
                f"the network has {self.weight_count} weights"
            )
        # One spelling for each value, and the maps themselves in place of their files.
        vars(self)["seasons"] = tuple(
            task.model_dump(include=set(changes))
            for changes, task in zip(self.seasons, self.season_tasks, strict=False)
        )
        return self

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def dependent_defaults(self) -> dict[str, Any]:
        return super().dependent_defaults() | {"mutation_rate": 1 / self.weight_count}

    @property
    def season_tasks(self) -> list[Task]:
        """The task of each season, or the one task that there is."""
        tasks = []
        for number, changes in enumerate(self.seasons, 1):
            try:
                tasks.append(self.task.replace(**changes))
            except InputError as error:
                raise InputError(f"in season {number}, {error}") from None
        return tasks or [self.task]

    def season_at(self, tournaments: int) -> int:
        """The index of the season in which the next tournament is held, after so many."""
        return tournaments // self.season_length % max(len(self.seasons), 1)

    @property
    def teaching_chance(self) -> float:
        """The chance that the strategy really looks for a child's teacher."""
        return self.imitation_probability if self.teacher_shares else 0

    @property
    def teacher_shares(self) -> dict[str, float]:
        """The chance of each rule in `TEACHERS` at a birth that is taught."""
        if self.strategy in CONTROLS:
            return {"best-parent": 1.0} if self.strategy in ("imitation-only", "sham") else {}
        return _parse_mix(self.strategy)

    @property
    def errors_per_child(self) -> int:
        """The transcription errors that the strategy really makes."""
        return 0 if self.strategy in ("none", "imitation-only") else self.transcription_errors


def _parse_changes(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write a season as raft_parts=false,traps=20")
    return {name.strip().lower().replace("-", "_"): value.strip() for name, _, value in pairs}


def _parse_mix(strategy: str) -> dict[str, float]:
    shares: dict[str, float] = {}
    for part in strategy.split(","):
        name, colon, share = part.partition(":")
        if name in CONTROLS:
            raise ValueError(f"the control {name} cannot be part of a mix")
        if name not in TEACHERS:
            raise ValueError(f"choose from {', '.join(TEACHERS + CONTROLS)}")
        if name in shares:
            raise ValueError(f"{name} is named twice")
        try:
            shares[name] = float(share) if colon else 1.0
        except ValueError:
            raise ValueError(f"the share of {name} is not a number") from None
    if min(shares.values()) <= 0 or not math.isclose(sum(shares.values()), 1, abs_tol=1e-6):
        raise ValueError("the shares must be above 0 and add up to 1, as in fittest:0.8,random:0.2")
    return shares
