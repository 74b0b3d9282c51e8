"""The settings of one population."""

import math
from typing import Literal

from pydantic import Field, field_validator

from rc_gym.task import Drive, Task

ENGINE_VERSION = 1
"""Goes up whenever one seed would give another history."""

TEACHERS = ("best-parent", "fittest", "oldest", "random", "youngest", "custom")
PUBLISHED_STRATEGIES = TEACHERS[:5]
CONTROLS = ("none", "noise-only", "imitation-only")


class Config(Drive, Task):
    """A population's settings, the task's among them. The defaults are the published ones."""

    strategy: str = "best-parent"
    """Who teaches a child: best-parent, fittest, oldest, random, youngest, or custom (your own
    rule); a mix drawn per birth, such as fittest:0.8,random:0.2; or one of the controls none,
    noise-only and imitation-only."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of every random choice."""
    population_size: int = Field(default=100, ge=2, le=10_000)
    """Animats in the population."""
    mutation_rate: float = Field(default=1 / 308, ge=0, le=1)
    """The chance that a gene mutates."""
    mutation_sd: float = Field(default=0.4, ge=0, le=100)
    """The standard deviation of a mutation."""
    transcription_errors: int = Field(default=2, ge=0, le=308)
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
    copy_rate: float = Field(default=0.0, ge=0, le=1)
    """The share of children that are a copy of the winner's genotype, with no crossover or
    mutation."""
    replacement: Literal["loser", "tournament"] = "loser"
    """Who leaves: the tournament's loser, or the loser of a separate tournament."""
    selection: bool = True
    """Whether the higher score wins a tournament. Without selection, a coin decides."""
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

    @property
    def teacher_shares(self) -> dict[str, float]:
        """The chance of each rule in `TEACHERS` at a birth that is taught."""
        if self.strategy in CONTROLS:
            return {"best-parent": 1.0} if self.strategy == "imitation-only" else {}
        return _parse_mix(self.strategy)

    @property
    def errors_per_child(self) -> int:
        """The transcription errors that the strategy really makes."""
        return 0 if self.strategy in ("none", "imitation-only") else self.transcription_errors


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
