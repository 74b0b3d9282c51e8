"""Any number of episodes side by side: the state that every env keeps, and the calls on it."""

import functools
import hashlib
import operator
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from rc_gym.envs.keywords import UnknownKeywordError
from rc_gym.envs.observations import observation_space
from rc_gym.envs.pools import check_in_pool, read_course_pool, read_layout_pool
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array, Record, new_record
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
from rc_gym.kernels.world.soundness import are_sound
from rc_gym.layout import Layout, LayoutSource, marked, parse_layout
from rc_gym.pictures.snapshot import Snapshot
from rc_gym.task import Task

ACTIONS = MOVES * HANDS
REWARDS = np.isin(range(len(OUTCOMES)), (WON_RESOURCE, WON_RAFT)).astype(np.float64)

FOREIGN_STATE = "the state must come from get_state() of an env with these settings"
DAMAGED_STATE = "the state is damaged: no env with these settings can be in it"

_RANDOM_COURSES = np.empty(0, np.uint64)
_NO_LAYOUTS = np.empty((0, 0, 0), np.uint8)
_ARRAYS = "records", "boards", "objects", "trails"


@dataclass(frozen=True, eq=False)
class State:
    """All that decides an env's future, its later random courses included."""

    settings: tuple[object, ...]
    arrays: tuple[Array, ...]


class Games:
    """Episodes of one task, with actions that move and use the hands directly.

    `records` has a `GAME` record for each. Methods take `which` as an array of indices. Kernels
    check no bounds and let other threads run, so whatever passes them the arrays holds `lock`.
    """

    default_observation: ClassVar[str] = "features"
    keywords: ClassVar[tuple[str, ...]] = (
        *("maps", "layout", "courses", "layout_pool", "observation", "render_mode", "frame_width"),
        *Task.model_fields,
    )
    steps_in_halves: ClassVar[bool] = False

    def __init__(
        self,
        count: int,
        /,
        *,
        maps: Sequence[int] | None = None,
        layout: LayoutSource | None = None,
        courses: int | Iterable[int] | None = None,
        layout_pool: Iterable[LayoutSource] | None = None,
        observation: str | None = None,
        **task: Any,
    ) -> None:
        for name in task:
            if name not in self.keywords:
                raise UnknownKeywordError.about(name, self.keywords)
        choices = {"maps": maps, "layout": layout, "layout_pool": layout_pool}
        if len(given := [name for name, value in choices.items() if value is not None]) > 1:
            raise InputError(f"a {given[1]} is played alone, so it needs {given[0]}=None")
        self.task = Task(**task)
        own_maps = self.task.own_maps if layout is None else marked([parse_layout(layout)])
        self.layout_pool = _NO_LAYOUTS
        if layout_pool is not None:
            self.layout_pool = read_layout_pool(layout_pool)
            own_maps = self.layout_pool[:1]  # each game keeps a copy of the one that it plays
        self.own_maps = own_maps
        self.course_pool = read_course_pool(courses, len(self.layout_pool))
        alone = layout is not None or layout_pool is not None
        self.maps = () if alone else _checked_maps(maps, self.task.map_count)
        _, height, width = own_maps.shape
        self.shape = height, width
        self.observation_space = observation_space(
            self.default_observation if observation is None else observation, self.shape, self.task
        )
        self.action_space: spaces.Space[Any] = spaces.Discrete(ACTIONS)
        self.lock = threading.RLock()
        self.before_start: list[Callable[[Games, NDArray[np.intp]], None]] = []
        """Called with the games about to start. It may set their `plan`, for that episode only."""

        self.all = np.arange(count)
        self._plan = sum(map_ * PLAN_BASE**nth for nth, map_ in enumerate(self.maps))
        self.records = np.zeros(count, GAME)
        self.record_bytes = self.records.view(np.uint8)  # Numba tells the type of these faster
        self.records["task"] = self.task.task_record()
        self.records["plan"] = self._plan
        self.records["over"] = True
        self.boards = np.zeros((count, OWN_MAPS + len(own_maps), *self.shape), np.uint8)
        self.boards[:, OWN_MAPS:] = own_maps
        self.objects = np.zeros((count, height * width + BLOCK), np.int32)
        self.trails = np.zeros((count, self.task.steps), np.uint16)

    def seed(self, index: int, seed: int) -> None:
        """Fix the random courses that one game will draw."""
        self.records["stream"][index] = new_stream(seed)

    def start(self, which: NDArray[np.intp], courses: NDArray[np.uint64] = _RANDOM_COURSES) -> None:
        """Start new episodes, each on a random course unless `courses` has one for each."""
        if len(courses):
            check_in_pool(courses, len(self.layout_pool))
        with self.lock:
            for listener in self.before_start:
                listener(self, which)
            pools = self.course_pool, self.layout_pool
            start_games(self.records, self.boards, self.objects, which, courses, *pools)
            if self.before_start:
                self.records["plan"] = self._plan

    def step(self, actions: ArrayLike) -> None:
        """Take an action in each game. One that is over stays as it is."""
        actions = checked_actions(actions, self.all.shape, ACTIONS)
        with self.lock:
            step_games(self.records, self.boards, self.objects, self.trails, actions)

    def observe(self, which: NDArray[np.intp]) -> Array:
        space = self.observation_space
        out = np.empty((len(which), *space.shape), space.dtype)
        with self.lock:
            observe_games(self.records, self.boards, self.objects, which, out)
        return out

    def snapshot(self, index: int, *, in_play: bool = False) -> Snapshot:
        """The map on which a game's last step was taken or, if `in_play`, its next will be."""
        with self.lock:
            game, boards, places = (
                array[index].copy() for array in (self.records, self.boards, self.trails)
            )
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
        layout = self._layout_of(game, boards[OWN_MAPS:], map_number)
        trail = [layout.start]
        for place in places[:steps].tolist():
            if (position := (place & 0xFF, place >> 8)) != trail[-1]:
                trail.append(position)
        return Snapshot(
            cells=boards[board],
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
        with self.lock:
            return State(self._settings, _own_copies(self._arrays()))

    def set_state(self, state: State) -> None:
        if not isinstance(state, State) or state.settings != self._settings:
            raise InputError(FOREIGN_STATE)
        if list(map(_form, state.arrays)) != list(map(_form, self._arrays())):
            raise InputError(DAMAGED_STATE)
        arrays = records, boards, objects, trails = _own_copies(state.arrays)
        # What the settings decide is never taken from a state.
        records["task"], records["plan"] = self.records["task"], self._plan
        if not len(self.layout_pool):
            boards[:, OWN_MAPS:] = self.own_maps
        last_map = self.task.map_count if self.maps else 0
        scratch = np.empty(self.shape, np.uint8)
        if not are_sound(records, boards, objects, trails, last_map, self.steps_in_halves, scratch):
            raise InputError(DAMAGED_STATE)
        with self.lock:
            for array, saved in zip(self._arrays(), arrays, strict=True):
                array.view(np.uint8)[...] = saved.view(np.uint8)

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            copies = dict(zip(_ARRAYS, _own_copies(self._arrays()), strict=True))
        return vars(self) | copies | {"lock": None, "record_bytes": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, lock=threading.RLock())
        # Ray and joblib unpickle arrays as read-only.
        self.records, self.boards, self.objects, self.trails = _own_copies(self._arrays())
        self.record_bytes = self.records.view(np.uint8)
        self.course_pool, self.layout_pool = self.course_pool.copy(), self.layout_pool.copy()

    def _arrays(self) -> tuple[Array, ...]:
        return self.records, self.boards, self.objects, self.trails

    @functools.cached_property
    def _settings(self) -> tuple[object, ...]:
        own = self.own_maps, self.course_pool, self.layout_pool
        digests = (hashlib.sha256(array.tobytes()).digest() for array in own)
        return type(self), self.boards.shape, self.task.task_settings(), self.maps, *digests

    def _layout_of(self, game: Record, own_maps: Array, map_number: int) -> Layout:
        cells, body = np.empty(self.shape, np.uint8), new_record(BODY)
        lay_out(cells, body, game["task"], own_maps, game["course"], map_number)
        return Layout(cells, (int(body["x"]), int(body["y"])))


def _form(array: object) -> object:
    return isinstance(array, np.ndarray) and (array.shape, array.dtype)


def _own_copies(arrays: Sequence[Array]) -> tuple[Array, ...]:
    records, *others = arrays
    # As bytes, records copy faster and keep their padding. They also get our own dtype object:
    # Numba remembers every one that it meets, and each unpickling makes another.
    records = np.frombuffer(bytearray(np.ascontiguousarray(records).view(np.uint8)), GAME)
    return records, *(array.copy() for array in others)


def checked_actions(actions: ArrayLike, shape: tuple[int, ...], bound: int) -> NDArray[np.int64]:
    given = np.asarray(actions)
    if given.shape != shape or given.dtype.kind not in "iu":
        raise InputError(
            f"actions must be whole numbers of shape {shape}, not {given.dtype} of {given.shape}"
        )
    checked = given.astype(np.int64, order="C")
    unsigned = checked.view(np.uint64)
    if unsigned.item(unsigned.argmax()) >= bound:  # `max` takes longer to call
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
