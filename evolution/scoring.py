"""`score`: a whole array of animats in one call, for any optimiser."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from evolution.anatomy import Anatomy
from evolution.kernels.own_lessons import LARGEST_WEIGHT
from evolution.kernels.scoring import PLAY, score_animats
from rc_gym.errors import InputError
from rc_gym.evaluation import Sample
from rc_gym.kernels.world.rules import HAND_A, HAND_B, HAND_STONE, WON_RAFT, WON_RESOURCE
from rc_gym.task import Task

MAX_COURSES_IN_ALL = 10_000_000
"""Animats times courses. Each takes 48 bytes."""
# A kernel cannot be interrupted. This many updates of a landscape's cell take well under a second.
_WORK_PER_CALL = 5 * 10**9
_HANDS = np.array([HAND_STONE, HAND_A, HAND_B], np.uint8)


class _Scoring(Sample):
    every_map: bool = False
    workers: int = Field(default=1, ge=-1, le=1024)


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How each animat did on each course. A map that was not reached has zeros in every array.

    Args:
        maps_completed: For each `[animat, course]`, the maps won before the first loss.
        plays: The records `[animat, course, map]` that the other attributes read.
    """

    maps_completed: NDArray[np.int64]
    plays: NDArray[np.void]

    @property
    def fitness(self) -> NDArray[np.float64]:
        """For each animat, the mean of its maps completed."""
        means: NDArray[np.float64] = self.maps_completed.mean(axis=1)
        return means

    @property
    def outcomes(self) -> NDArray[np.int8]:
        """For each `[animat, course, map]`: 1 resource, 2 raft, 3 trap, 4 water or 5 timeout."""
        return self.plays["outcome"]

    @property
    def won(self) -> NDArray[np.bool_]:
        """Whether each `[animat, course, map]` was won."""
        return np.isin(self.outcomes, (WON_RESOURCE, WON_RAFT))

    @property
    def steps(self) -> NDArray[np.int32]:
        """For each `[animat, course, map]`, the steps taken."""
        return self.plays["steps"].astype(np.int32)

    @property
    def positions(self) -> NDArray[np.int64]:
        """For each `[animat, course, map]`, the `x` and `y` at which the play ended."""
        return self.plays["position"].astype(np.int64)

    @property
    def picked_up(self) -> NDArray[np.bool_]:
        """For each `[animat, course, map]`, whether it ever picked up a stone, A, and B."""
        return _by_hand(self.plays["picked_up"])

    @property
    def put_down(self) -> NDArray[np.bool_]:
        """For each `[animat, course, map]`, whether it ever put down a stone, A, and B."""
        return _by_hand(self.plays["put_down"])

    def at_end(self, by_map: NDArray[Any]) -> NDArray[Any]:
        """Of an array `[animat, course, map, ...]`, the part for the map that ended each course.

        Args:
            by_map: An array such as `positions`. The map is the first that was lost, or the last.
        """
        animats, courses, maps = self.plays.shape
        last = self.maps_completed.clip(max=maps - 1)
        return np.asarray(by_map[np.arange(animats)[:, None], np.arange(courses), last])

    def __repr__(self) -> str:
        animats, courses = self.maps_completed.shape
        text = f"Scores of {animats:,} animats on {courses:,} courses"
        if animats:
            best = self.fitness.argmax()
            text += f": {self.fitness.mean():.2f} maps, and {self.fitness[best]:.2f} for row {best}"
        return f"<{text}>"


def score(
    weights: ArrayLike,
    courses: int = 10,
    task: Task | None = None,
    first_course: int = 0,
    *,
    every_map: bool = False,
    workers: int = 1,
    **anatomy: Any,
) -> Scores:
    """Let each row of weights play the same courses, as an animat.

    Args:
        weights: `[animat, weight]`, with 308 weights for the usual network.
        courses: How many courses each plays. Animats times courses is at most 10,000,000.
        task: The task, if not the published one. A `Config` gives its network too.
        first_course: The number of the first course. The others follow it.
        every_map: Play on after a lost map, as `evaluate` does. It changes no `maps_completed`.
        workers: Threads to play on, or -1 for one on each core. It changes no result.
        **anatomy: `hidden`, `biases`, `iota` and `stuck`, as in `Config`.
    """
    asked = _Scoring(
        courses=courses, first_course=first_course, every_map=every_map, workers=workers
    )
    if not asked.workers:
        raise InputError("workers cannot be 0: give a number of threads, or -1 for all cores")
    if not isinstance(task := task or Task(), Task):
        raise InputError(f"task cannot be {task!r:.60}: it must be a Task, as task_of(id) gives")
    body = Anatomy(**(task.anatomy_settings() if isinstance(task, Anatomy) else {}) | anatomy)
    rows = _checked_rows(weights, body, asked.courses)
    numbers = np.arange(asked.courses, dtype=np.uint64) + np.uint64(asked.first_course)
    shape = len(rows), asked.courses
    scores = Scores(np.zeros(shape, np.int64), np.zeros((*shape, task.map_count), PLAY))

    blocks: SimpleQueue[tuple[slice, slice]] = SimpleQueue()
    for block in _blocks(*shape, task):
        blocks.put(block)
    threads = max(
        1, min(asked.workers if asked.workers > 0 else os.cpu_count() or 1, blocks.qsize())
    )
    given_up = Event()

    def play_blocks(_: int) -> None:
        arena = body.new_arena(task)
        while not given_up.is_set():
            try:
                animats, some = block = blocks.get_nowait()
            except Empty:
                return
            floats = np.require(rows[animats], np.float32, ["C", "W"])
            results = scores.maps_completed[block], scores.plays[block]
            score_animats(arena, floats, numbers[some], asked.every_map, *results)

    def check_values(thread: int) -> None:
        first, end = (len(rows) * share // threads for share in (thread, thread + 1))
        low, high = float(rows[first:end].min(initial=0)), float(rows[first:end].max(initial=0))
        if not -LARGEST_WEIGHT <= low <= high <= LARGEST_WEIGHT:
            for index in range(first, end):
                body.checked_weights(rows[index], f"the weights of row {index}")

    with ThreadPoolExecutor(threads) as pool:
        try:
            # Checking the weights takes a tenth as long as one course, so that is shared too.
            for work in check_values, play_blocks:
                helpers = pool.map(work, range(1, threads))
                work(0)
                list(helpers)
        finally:
            given_up.set()
    return scores


def _by_hand(bits: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return (bits[..., None] & _HANDS).astype(bool)


def _checked_rows(weights: ArrayLike, body: Anatomy, courses: int) -> NDArray[Any]:
    """The weights, uncopied: a copy would take as long as a course."""
    try:
        rows = np.asarray(weights)
    except ValueError:
        raise InputError("weights must be rows of equal length") from None
    if rows.dtype.kind not in "fiub":
        raise InputError("weights must be an array of numbers")
    if rows.ndim != 2 or rows.shape[1] != body.weight_count:
        raise InputError(
            f"weights must have shape (animats, {body.weight_count}), not {rows.shape}, "
            f"with hidden={body.hidden} and biases={body.biases}"
        )
    if len(rows) * courses > MAX_COURSES_IN_ALL:
        raise InputError(
            f"{len(rows):,} animats times {courses:,} courses is above the limit of "
            f"{MAX_COURSES_IN_ALL:,}; score them in parts"
        )
    return rows


def _blocks(animats: int, courses: int, task: Task) -> Iterator[tuple[slice, slice]]:
    """Parts of `[animat, course]` that are contiguous, and short enough for a prompt Ctrl-C."""
    height, width = task.shape
    updates = task.map_count * task.steps * height * width * max(height, width) * 5 // 2
    size = min(max(1, _WORK_PER_CALL // updates), 512)
    rows = max(1, size // courses)
    for animat in range(0, animats, rows):
        for course in range(0, courses, size):
            yield slice(animat, animat + rows), slice(course, course + size)
