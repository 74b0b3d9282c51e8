"""Training pools: the only courses, or maps of the user's own, that an env draws from."""

import itertools
import operator
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.layout import LayoutSource, marked, parse_layout

MAX_COURSES = 1_000_000


def read_layout_pool(sources: Iterable[LayoutSource]) -> NDArray[np.uint8]:
    """The maps as the kernels take them."""
    if isinstance(sources, str | Path) or not isinstance(sources, Iterable):
        raise InputError(f"layout_pool cannot be {sources!r:.60}: it must be a list of maps")
    layouts = []
    for nth, source in enumerate(sources):
        try:
            layouts.append(parse_layout(source))
        except InputError as error:
            raise InputError(f"layout_pool[{nth}]: {error}") from None
        if (shape := layouts[nth].cells.shape) != layouts[0].cells.shape:
            sizes = "{1} x {0}, but the first is {3} x {2}".format(*shape, *layouts[0].cells.shape)
            raise InputError(f"the maps of a pool have one size: layout_pool[{nth}] is {sizes}")
    if not layouts:
        raise InputError("layout_pool is empty")
    return marked(layouts)


def read_course_pool(courses: int | Iterable[int] | None, layouts: int) -> NDArray[np.uint64]:
    """The courses to draw from, or none if any will do. `layouts` is the size of a layout pool."""
    if courses is None:
        return np.arange(layouts, dtype=np.uint64)
    try:
        numbers = courses if isinstance(courses, Iterable) else range(courses)
        listed = map(operator.index, itertools.islice(numbers, MAX_COURSES + 1))
        pool = np.array(list(listed), np.uint64)
    except (TypeError, OverflowError):
        pool = np.empty(0, np.uint64)
    if isinstance(courses, bool) or not 1 <= len(pool) <= MAX_COURSES:
        raise InputError(
            f"courses cannot be {courses!r:.60}: it must count or list 1 to {MAX_COURSES:,}"
            " courses, which are numbered from 0 to 2**64 - 1"
        )
    check_in_pool(pool, layouts)
    return pool


def check_in_pool(courses: NDArray[np.uint64], layouts: int) -> None:
    """With a pool of this many `layouts`, a course is the index of one."""
    if layouts and courses.max() >= layouts:
        raise InputError(
            f"there is no course {courses.max()}: the maps of layout_pool are 0 to {layouts - 1}"
        )
