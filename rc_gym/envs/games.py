"""Any number of episodes side by side: the state that every env keeps, and the calls on it."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from rc_gym.envs.observations import observation_space
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array, new_record
from rc_gym.kernels.jit.streams import new_stream
from rc_gym.kernels.world.games import (
    GAME,
    IN_PLAY,
    LAST_WON,
    OWN_MAPS,
    PLAN_BASE,
    start_games,
    step_games,
)
from rc_gym.kernels.world.objects import BLOCK
from rc_gym.kernels.world.observing import observe_games
from rc_gym.kernels.world.placing import lay_out
from rc_gym.kernels.world.rules import BODY, HANDS, MOVES, OUTCOMES, PLAYING, WON_RAFT, WON_RESOURCE
from rc_gym.layout import Layout, LayoutSource, marked, parse_layout
from rc_gym.pictures.snapshot import Snapshot
from rc_gym.task import Task

ACTIONS = MOVES * HANDS
REWARDS = np.isin(range(len(OUTCOMES)), (WON_RESOURCE, WON_RAFT)).astype(np.float64)

_RANDOM_COURSES = np.empty(0, np.uint64)


@dataclass(frozen=True, eq=False)
class State:
    """All that decides an env's future, its later random courses included."""

    settings: tuple[object, ...]
    arrays: tuple[Array, ...]


class Games:
    """Episodes of one task, with actions that move and use the hands directly.

    `records` has a `GAME` record for each. Methods take `which` as an array of indices.
    """

    default_observation: ClassVar[str] = "features"

    def __init__(
        self,
        count: int,
        /,
        *,
        maps: Sequence[int] | None = None,
        layout: LayoutSource | None = None,
        observation: str | None = None,
        **task: Any,
    ) -> None:
        if layout is not None and maps is not None:
            raise InputError(f"a layout is played alone, so it needs maps=None, not maps={maps}")
        self.task = Task(**task)
        self.maps = _checked_maps(maps, self.task.map_count) if layout is None else ()
        self._own_maps = self.task.own_maps if layout is None else marked([parse_layout(layout)])
        _, height, width = self._own_maps.shape
        self.shape = height, width
        self.observation_space = observation_space(
            self.default_observation if observation is None else observation, self.shape, self.task
        )
        self.action_space: spaces.Space[Any] = spaces.Discrete(ACTIONS)

        self.all = np.arange(count)
        self.records = np.zeros(count, GAME)
        self.records["task"] = self.task.task_record()
        self.records["plan"] = sum(map_ * PLAN_BASE**nth for nth, map_ in enumerate(self.maps))
        self.records["stream"][:, 0] = np.random.SeedSequence().generate_state(count, np.uint64)
        self.records["over"] = True
        self.boards = np.zeros((count, OWN_MAPS + len(self._own_maps), *self.shape), np.uint8)
        self.boards[:, OWN_MAPS:] = self._own_maps
        self.objects = np.zeros((count, height * width + BLOCK), np.int32)
        self.trails = np.zeros((count, self.task.steps), np.uint16)

    def seed(self, index: int, seed: int) -> None:
        """Fix the random courses that one game will draw."""
        self.records["stream"][index] = new_stream(seed)

    def start(self, which: NDArray[np.intp], courses: NDArray[np.uint64] = _RANDOM_COURSES) -> None:
        """Start new episodes, each on a random course unless `courses` has one for each."""
        start_games(self.records, self.boards, self.objects, which, courses)

    def step(self, actions: ArrayLike) -> None:
        """Take an action in each game. One that is over stays as it is."""
        actions = checked_actions(actions, self.all.shape, ACTIONS)
        step_games(self.records, self.boards, self.objects, self.trails, actions)

    def observe(self, which: NDArray[np.intp]) -> Array:
        space = self.observation_space
        out = np.empty((len(which), *space.shape), space.dtype)
        observe_games(self.records, self.boards, self.objects, which, out)
        return out

    def snapshot(self, index: int, *, in_play: bool = False) -> Snapshot:
        """The map on which a game's last step was taken or, if `in_play`, its next will be."""
        game = self.records[index]
        body, board = game["last"], IN_PLAY
        outcome, map_number = game["outcome"], int(game["map"])
        if outcome == PLAYING and game["over"]:
            raise ResetNeeded("there is no map to show; call reset() first")
        if outcome != PLAYING and not game["over"]:
            if in_play:
                body, outcome = game["body"], PLAYING
                map_number = int(game["plan_left"]) % PLAN_BASE
            else:
                board = LAST_WON
        x, y, carried, steps = body.item()
        layout = self._layout_of(game["course"], map_number)
        trail = [layout.start]
        for place in self.trails[index, :steps].tolist():
            if (position := (place & 0xFF, place >> 8)) != trail[-1]:
                trail.append(position)
        return Snapshot(
            cells=self.boards[index, board].copy(),
            start_cells=layout.cells,
            position=(x, y),
            carried=carried,
            trail=tuple(trail),
            map_number=map_number or None,
            steps=steps,
            step_limit=self.task.steps,
            outcome=None if outcome == PLAYING else OUTCOMES[outcome],
            maps_completed=int(game["maps_completed"]),
        )

    def get_state(self) -> State:
        return State(self._settings(), tuple(array.copy() for array in self._arrays()))

    def set_state(self, state: State) -> None:
        if not isinstance(state, State) or state.settings != self._settings():
            raise InputError("the state must come from get_state() of an env with these settings")
        for array, saved in zip(self._arrays(), state.arrays, strict=True):
            array[...] = saved

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        # Ray and joblib unpickle arrays as read-only.
        records, self.boards, self.objects, self.trails = map(np.copy, self._arrays())
        # Numba remembers every dtype object that it meets, and each unpickling makes a new one.
        self.records = records.view(GAME)

    def _arrays(self) -> tuple[Array, ...]:
        return self.records, self.boards, self.objects, self.trails

    def _settings(self) -> tuple[object, ...]:
        layout = self._own_maps.tobytes()
        return type(self), self.boards.shape, self.task.task_settings(), self.maps, layout

    def _layout_of(self, course: np.uint64, map_number: int) -> Layout:
        cells, body = np.empty(self.shape, np.uint8), new_record(BODY)
        lay_out(cells, body, self.records[0]["task"], self._own_maps, course, map_number)
        return Layout(cells, (int(body["x"]), int(body["y"])))


def checked_actions(actions: ArrayLike, shape: tuple[int, ...], bound: int) -> NDArray[np.int64]:
    given = np.asarray(actions)
    if given.shape != shape or given.dtype.kind not in "iu":
        raise InputError(
            f"actions must be whole numbers of shape {shape}, not {given.dtype} of {given.shape}"
        )
    checked = given.astype(np.int64, order="C")
    if checked.view(np.uint64).max() >= bound:
        wrong = given[(given < 0) | (given >= bound)][0]
        raise InputError(f"an action cannot be {wrong}: it must be from 0 to {bound - 1}")
    return checked


def chosen_courses(options: dict[str, Any], count: int) -> NDArray[np.uint64]:
    """The courses that the options of a `reset` ask for: one for each game, or none."""
    if unknown := options.keys() - {"course"}:
        raise InputError(f"unknown reset option {unknown.pop()!r}; did you mean 'course'?")
    course = options.get("course")
    if course is None:
        return _RANDOM_COURSES
    try:
        numbers = course if np.ndim(course) else [course] * count
        courses = np.array([operator.index(number) for number in numbers], np.uint64)
    except (TypeError, OverflowError):
        raise InputError(
            f"course cannot be {course!r:.60}: courses are numbered from 0 to 2**64 - 1"
        ) from None
    if len(courses) != count:
        raise InputError(f"course has {len(courses)} numbers, but num_envs is {count}")
    return courses


def _checked_maps(maps: Sequence[int] | None, count: int) -> tuple[int, ...]:
    every = range(1, count + 1)
    if maps is None:
        return tuple(every)
    chosen = list(maps) if isinstance(maps, Iterable) else []
    if not chosen or any(map_ not in every or chosen.count(map_) > 1 for map_ in chosen):
        raise InputError(
            f"maps cannot be {maps!r:.60}: it must list different numbers from 1 to {count}"
        )
    return tuple(map(int, chosen))
