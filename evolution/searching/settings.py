"""What decides a search."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from evolution.anatomy import Anatomy
from rc_gym.task import Task

GENERATION = 1000
"""Genomes that are made and scored together."""
_OF_MAP_ELITES = "descriptors", "patience"


class Search(Anatomy, Task):
    """The settings of a search, those of the task and the network among them."""

    FIRST_RELEASE: ClassVar[dict[str, Any]] = {}

    method: Literal["map-elites", "random"] = "map-elites"
    """MAP-Elites, or genomes drawn blindly from U(-1, 1)."""
    genomes: int = Field(default=1_000_000, ge=1, le=10**12)
    """The budget: genomes to try, rounded up to whole thousands."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of every random choice."""
    descriptors: Literal["ending", "hands"] = "ending"
    """What MAP-Elites tells its elites apart by: where and when the course ended, or which objects
    were picked up and put down. The second is an aid, since it names the raft's parts."""
    patience: int = Field(default=50_000, ge=0, le=10**12)
    """Genomes without a new champion after which MAP-Elites starts afresh; 0 is never."""
    model: str = Field(default="", title="the model's fingerprint")
    """A digest of how animats play under these settings."""

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.method == "random" and (own := self.unusual().keys() & _OF_MAP_ELITES):
            raise ValueError(f"a random search has no {min(own)}")
        return self

    @property
    def whole_genomes(self) -> int:
        return -(-self.genomes // GENERATION) * GENERATION

    @property
    def summary(self) -> str:
        return "random search" if self.method == "random" else f"MAP-Elites by {self.descriptors}"

    @property
    def aids(self) -> str:
        return "descriptors that name the stone, A and B" if self.descriptors == "hands" else "none"
