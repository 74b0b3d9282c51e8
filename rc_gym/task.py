"""The task's numbers, and the landscape's."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from rc_gym.kernels.jit.compiling import Record
from rc_gym.kernels.world.placing import MAPS
from rc_gym.kernels.world.rules import MAX_SIDE, TASK
from rc_gym.layout import MIN_SIDE, marked, parse_layout
from rc_gym.options import Options

_FAR_BANK = 2
"""Columns beyond the widest river."""
_STEPS_PER_CELL = 5


class Task(Options):
    """What a map holds and what the hands may do. The defaults are the published task.

    Args:
        size: Cells along each side of a map, up to 128.
        river_step: Cells by which the river widens from map to map.
        traps: Traps on each map.
        stones: Stones on map 1.
        stones_per_width: Stones taken away for each cell of the river's width.
        raft_parts: Whether each map has objects A and B.
        layouts: Up to five maps of your own, as paths, text or rows, in place of random ones.
        steps: Steps allowed on each map: 100, or 5 for each cell of a longer side than 20.
        put_down: Where a carried object may be put down: "anywhere" or "water".
    """

    FIRST_RELEASE: ClassVar[dict[str, Any]] = {"size": 20, "river_step": 1, "layouts": ()}
    """For each setting that came later, what a stored file that lacks it was made with."""

    size: int = Field(default=20, ge=MIN_SIDE, le=MAX_SIDE)
    """Cells along each side of a map."""
    river_step: int = Field(default=1, ge=0, le=MAX_SIDE)
    """Cells by which the river widens from map to map."""
    traps: int = Field(default=7, ge=0, le=MAX_SIDE**2)
    """Traps on each map."""
    stones: int = Field(default=20, ge=0, le=MAX_SIDE**2)
    """Stones on map 1."""
    stones_per_width: int = Field(default=5, ge=0, le=MAX_SIDE**2)
    """Stones taken away for each cell of the river's width."""
    raft_parts: bool = True
    """Whether each map has objects A and B."""
    layouts: tuple[str, ...] = ()
    """A course of your own: up to five maps of one size, in place of the random ones."""
    steps: int = Field(default=100, ge=1, le=10_000)
    """Steps allowed on each map. On a map larger than 20, the default is 5 times its side."""
    put_down: Literal["anywhere", "water"] = "anywhere"
    """Where a carried object may be put down."""

    @field_validator("layouts", mode="before")
    @classmethod
    def _read_layouts(cls, given: Any) -> tuple[str, ...]:
        """The maps themselves are the setting, so that a run needs none of their files."""
        lone = isinstance(given, str | Path) or not isinstance(given, Iterable)
        sources = [given] if lone else list(given)
        if len(sources) > MAPS:
            raise ValueError(f"a course has at most {MAPS} maps, not {len(sources)}")
        layouts = list(map(parse_layout, sources))
        sizes = dict.fromkeys("{1} x {0}".format(*layout.cells.shape) for layout in layouts)
        if len(sizes) > 1:
            raise ValueError(f"the maps of a course have one size, not {' and '.join(sizes)}")
        return tuple(layout.text() for layout in layouts)

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        if self.layouts:
            return self
        if self.river_column < 1:
            raise ValueError(
                f"with river_step {self.river_step} the last river is "
                f"{(MAPS - 1) * self.river_step} cells wide, so size must be at least "
                f"{self.size - self.river_column + 1}, not {self.size}"
            )
        # Every trap may fall on the near bank, where the start takes a cell too.
        objects = self.traps + self.stones + 2 * self.raft_parts
        if objects > (room := self.river_column * self.size - 1):
            raise ValueError(
                f"traps, stones and raft parts need {objects:,} cells, but with size {self.size} "
                f"and river_step {self.river_step} the near bank has {room:,}"
            )
        return self

    def dependent_defaults(self) -> dict[str, Any]:
        steps = max(Task.model_fields["steps"].default, _STEPS_PER_CELL * max(self.shape))
        return super().dependent_defaults() | {"steps": steps}

    @property
    def task(self) -> "Task":
        """The task alone. Its `steps` go on following the size if they are at their default."""
        settings = self.task_settings()
        if self.steps == self.dependent_defaults()["steps"]:
            del settings["steps"]
        return Task(**settings)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of each map."""
        _, height, width = self.own_maps.shape
        return height, width

    @property
    def map_count(self) -> int:
        """The maps of a course."""
        return len(self.layouts) or MAPS

    @property
    def river_column(self) -> int:
        """Where the river of a random map begins."""
        return self.size - _FAR_BANK - (MAPS - 1) * self.river_step

    @property
    def own_maps(self) -> NDArray[np.uint8]:
        """The `layouts` as the kernels take them. With none, it still has the maps' shape."""
        if self.layouts:
            return _marked(self.layouts).copy()
        return np.empty((0, self.size, self.size), np.uint8)

    def task_settings(self) -> dict[str, Any]:
        """The task's own settings, as keywords for `gym.make` or `Task`."""
        return self.model_dump(include=set(Task.model_fields))

    def task_record(self) -> Record:
        """The task as the kernels take it."""
        return self.as_record(
            TASK,
            put_down_anywhere=self.put_down == "anywhere",
            river_column=max(self.river_column, 0),
        )


@functools.lru_cache(maxsize=16)
def _marked(layouts: tuple[str, ...]) -> NDArray[np.uint8]:
    return marked(list(map(parse_layout, layouts)))


class Drive(Options):
    """The strength of an animat's landscape."""

    iota: float = Field(default=15.0, ge=0.001, le=1000)
    """The drive of a cell that attracts or repels."""
