"""The task's numbers, and the landscape's."""

from typing import Any, Literal

from pydantic import Field

from rc_gym.kernels.jit.compiling import Record, new_record
from rc_gym.kernels.world.rules import TASK
from rc_gym.options import Options


class Task(Options):
    """What a map holds and what the hands may do. The defaults are the published task."""

    traps: int = Field(default=7, ge=0, le=100)
    """Traps on each map."""
    stones: int = Field(default=20, ge=0, le=150)
    """Stones on map 1."""
    stones_per_width: int = Field(default=5, ge=0, le=150)
    """Stones taken away for each cell of the river's width."""
    raft_parts: bool = True
    """Whether each map has objects A and B."""
    steps: int = Field(default=100, ge=1, le=10_000)
    """Steps allowed on each map."""
    put_down: Literal["anywhere", "water"] = "anywhere"
    """Where a carried object may be put down."""

    def task_settings(self) -> dict[str, Any]:
        """The task's own settings, as keywords for `gym.make` or `Task`."""
        return self.model_dump(include=set(Task.model_fields))

    def task_record(self) -> Record:
        """The task as the kernels take it."""
        numbers = self.task_settings()
        return new_record(TASK, put_down_anywhere=numbers.pop("put_down") == "anywhere", **numbers)


class Drive(Options):
    """The strength of an animat's landscape."""

    iota: float = Field(default=15.0, ge=0.001, le=1000)
    """The drive of a cell that attracts or repels."""
