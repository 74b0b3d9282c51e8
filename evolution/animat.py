"""One animat: a network that says what attracts it, and a landscape that it climbs."""

import functools
import itertools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evolution.anatomy import Anatomy
from evolution.config import Config
from evolution.kernels import acting
from evolution.kernels.network import ROW, load_weights, resolve_outputs
from evolution.kernels.playing import KINDS_IN_PLAY, Arena, play_courses, play_map
from rc_gym.agent import Agent
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array, as_array
from rc_gym.kernels.landscape.steering import current_heights
from rc_gym.kernels.world.observing import PLANES
from rc_gym.kernels.world.rules import MAX_SIDE, OUTCOMES
from rc_gym.kernels.world.senses import INPUTS, OUTPUTS
from rc_gym.layout import LayoutSource, parse_layout
from rc_gym.pictures.snapshot import Insight
from rc_gym.rollouts import Plays, Policy
from rc_gym.storage.files import read_text, replacing
from rc_gym.task import Task

FORMAT, FORMAT_VERSION = "rc-gym animat", 2
_COURSES_PER_CALL = 10_000  # keeps Ctrl-C prompt


@dataclass(frozen=True)
class Play:
    """How one map went."""

    outcome: str
    """`resource` or `raft` if it was won; else `trap`, `water` or `timeout`."""
    path: list[list[int]]
    """The `[x, y]` after each step that moved."""
    steps: int


class _Workspace(threading.local):
    """Each thread's own arena, kept while the task and the shape stay the same."""

    made_for: tuple[Task, tuple[int, ...]] | None = None
    calls = 0
    """Keeps roaming random while an observation's clock stands still."""
    arena: Arena
    records: tuple[Array, ...]
    """Its brain, landscape and body, as `acting` takes them."""


class Animat(Agent):
    """A network and the landscape that it climbs.

    Args:
        weights: The network's weights, 308 for the usual one.
        iota: The drive of a cell that attracts or repels.
        task: The task that it plays unless told otherwise.
        **anatomy: `hidden`, `biases` and `stuck`, as in `Config`.
    """

    observation = "grid"
    memoryless = True

    def __init__(
        self, weights: ArrayLike, iota: float = 15, task: Task | None = None, **anatomy: Any
    ) -> None:
        self.name = "animat"
        self.task = task.task if task else Task()
        self._anatomy = Anatomy(iota=iota, **anatomy)
        self._weights = self._anatomy.checked_weights(weights, "weights")
        self._workspace = _Workspace()

    @classmethod
    def under(cls, config: Config, weights: ArrayLike) -> Self:
        """The animat that some weights make in a population with these settings."""
        return cls(weights, task=config, **config.anatomy_settings())

    @property
    def anatomy(self) -> Anatomy:
        return self._anatomy

    @property
    def weights(self) -> NDArray[np.float32]:
        return self._weights.copy()

    @property
    def iota(self) -> float:
        return self._anatomy.iota

    def act(self, observation: ArrayLike) -> int:
        """The action for an observation of `gym.make("RCPlus-v0", observation="grid")`."""
        self._workspace.calls = calls = self._workspace.calls + 1 & 0xFFFFF
        return self._consult(acting.act, observation, calls)[0]

    def outputs(self, inputs: ArrayLike) -> NDArray[np.int8]:
        """The 67 outputs, resolved to -1, 0 or 1, for 10 inputs or for each row of them."""
        flags = np.asarray(inputs)
        if flags.shape[-1:] != (INPUTS,) or ((flags != 0) & (flags != 1)).any():
            raise InputError(f"inputs must be {INPUTS} values, each 0 or 1")
        bits = flags.reshape(-1, INPUTS).astype(np.int64) @ (1 << np.arange(INPUTS))
        resolved = np.empty((len(bits), ROW), np.float32)
        workspace = self._workspace
        arena = workspace.arena if workspace.made_for else self._arena(self.task, self.task.shape)
        resolve_outputs(arena.brain, bits, resolved)
        return resolved[:, :OUTPUTS].astype(np.int8).reshape(*flags.shape[:-1], OUTPUTS)

    def play(self, rows: LayoutSource, **task: Any) -> Play:
        """Play one layout to its end. Keywords such as `put_down` and `steps` change the task."""
        layout = parse_layout(rows)
        arena = self._arena(self.task.replace(**task) if task else self.task, layout.cells.shape)
        arena.cells[:] = layout.cells
        arena.body["x"], arena.body["y"] = layout.start
        arena.body["carried"] = arena.body["steps"] = 0
        outcome = play_map(arena, 0, np.True_)
        steps = int(arena.body["steps"])
        places = [list(layout.start), *arena.trace[1:, :steps].T.tolist()]
        path = [place for last, place in itertools.pairwise(places) if place != last]
        return Play(OUTCOMES[outcome], path, steps)

    def policy(self, task: Task, seed: int) -> Policy:  # noqa: ARG002
        return lambda observations: np.array([self.act(planes) for planes in observations])

    def insight(self, observation: NDArray[Any]) -> Insight:
        seen, arena = self._consult(acting.look, observation)
        attract, repel = int(arena.brain["attract"][seen]), int(arena.brain["repel"][seen])
        return Insight(
            landscape=current_heights(arena.landscape, arena.cells.shape),
            attracts=tuple(kind for kind in KINDS_IN_PLAY if attract >> kind & 1),
            repels=tuple(kind for kind in KINDS_IN_PLAY if repel >> kind & 1),
        )

    def play_map(self, task: Task, map_number: int, courses: NDArray[np.uint64]) -> Plays:
        if map_number not in range(1, task.map_count + 1):
            raise InputError(f"there is no map {map_number}; maps are 1 to {task.map_count}")
        courses = np.ascontiguousarray(courses, np.uint64)
        outcomes, steps = np.empty(len(courses), np.int8), np.empty(len(courses), np.int32)
        visits = np.zeros(task.shape, np.int64)
        arena = self._arena(task, task.shape)
        for start in range(0, len(courses), _COURSES_PER_CALL):
            part = slice(start, start + _COURSES_PER_CALL)
            play_courses(arena, int(map_number), courses[part], outcomes[part], steps[part], visits)
        return Plays(outcomes, steps, visits)

    def save(self, path: str | Path) -> None:
        content = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            **self.anatomy.anatomy_settings(),
            "task": self.task.task_settings(),
            "weights": self._weights.tolist(),
        }
        with replacing(path) as file:
            file.write(json.dumps(content).encode() + b"\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            content = json.loads(read_text(path))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path}: not valid JSON: {error}") from None
        match content:
            case {"format": "rc-gym animat", "version": int(version)} if version > FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} needs a newer rc-gym")
            case {
                "format": "rc-gym animat",
                "version": 1 | 2,
                "iota": _,
                "task": dict(task),
                "weights": weights,
            }:
                anatomy = Anatomy.FIRST_RELEASE | {
                    name: content[name] for name in Anatomy.model_fields.keys() & content
                }
                try:
                    animat = cls(weights, task=Task(**Task.FIRST_RELEASE | task), **anatomy)
                except InputError as error:
                    raise InputError(f"{path}: {error}") from None
                animat.name = Path(path).stem
                return animat
        raise InputError(
            f"{path}: not an animat, which has format, version, iota, task and weights"
        )

    def _consult(
        self, ask: Callable[..., int], observation: ArrayLike, *more: int
    ) -> tuple[int, Arena]:
        planes = np.ascontiguousarray(observation, np.uint8)
        if planes.ndim != 3 or len(planes) != PLANES or not planes.size:
            raise InputError(f'an animat needs observation="grid", not one of shape {planes.shape}')
        arena = self._arena(self.task, planes.shape[1:])
        answer = ask(*self._workspace.records, arena.cells, planes, *more)
        if answer < 0:
            raise InputError("the observation shows no position")
        return answer, arena

    def _arena(self, task: Task, shape: tuple[int, ...]) -> Arena:
        workspace = self._workspace
        if workspace.made_for != (task, shape):
            height, width = shape
            if max(shape) > MAX_SIDE:
                raise InputError(f"a map has at most {MAX_SIDE} cells a side, not {max(shape)}")
            arena = self.anatomy.new_arena(task, (height, width))
            load_weights(arena.brain, self._weights)
            workspace.records = tuple(map(as_array, (arena.brain, arena.landscape, arena.body)))
            workspace.arena, workspace.made_for = arena, (task, shape)
        return workspace.arena

    def __reduce__(self) -> tuple[Any, ...]:
        make = functools.partial(type(self), task=self.task, **self.anatomy.anatomy_settings())
        return make, (self._weights,), {"name": self.name}

    def __repr__(self) -> str:
        unusual = self.anatomy.unusual() | self.task.unusual()
        network = f"{INPUTS}-{self.anatomy.hidden}-{OUTPUTS} network"
        words = [
            network,
            f"{len(self._weights)} weights",
            *map("{0[0]}={0[1]}".format, unusual.items()),
        ]
        return f"<Animat {self.name!r}: {', '.join(words)}>"
