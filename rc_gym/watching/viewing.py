"""Watching agents play, in a window or as a GIF."""

import io
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from pydantic import Field

from rc_gym.agent import Agent, checked_agent
from rc_gym.errors import InputError
from rc_gym.layout import LayoutSource
from rc_gym.options import Options
from rc_gym.pictures.inline import in_notebook, show_gif
from rc_gym.pictures.renderer import render
from rc_gym.storage.signed_files import SIGNATURE, replacing_our_own
from rc_gym.task import Task
from rc_gym.watching.replays import USUAL_SPEED, Replay
from rc_gym.watching.stage import open_window

_SLOWEST, _FASTEST = 0.25, 1000
_COURSE_KEYS = {"n": 1, "p": -1, "r": 0}
_SPEED_KEYS = {"up": 2, "down": 0.5}


class Viewing(Options):
    """Which courses to show, and how fast."""

    first_course: int = Field(default=0, ge=0, lt=2**64)
    """The course to start with. Evaluation plays courses 0, 1, 2 and so on."""
    courses: int = Field(default=1, ge=1, le=100)
    """Courses in a GIF. A window goes on until it is closed."""
    speed: float = Field(default=USUAL_SPEED, ge=_SLOWEST, le=_FASTEST)
    """Steps a second. A GIF shows 50 at most."""


def watch(
    agents: Agent | Sequence[Agent],
    out: str | Path | None = None,
    task: Task | None = None,
    first_course: int = 0,
    *,
    courses: int = 1,
    speed: float = USUAL_SPEED,
    maps: Sequence[int] | None = None,
    layout: LayoutSource | None = None,
) -> None:
    """Show one agent, or two on the same layouts: in a window, in a notebook, or as a GIF file.

    Args:
        agents: One agent, or a list of two.
        out: The GIF to write. With none, a window opens or, in a notebook, the cell shows a GIF.
        task: The task, if not the first agent's own.
        first_course: The course to start with.
        courses: Courses in a GIF, up to 100. A window goes on until it is closed.
        speed: Steps a second.
        maps: Play only these maps.
        layout: Play only this map of your own: a path, its text or its rows.
    """
    agents = list(map(checked_agent, agents if isinstance(agents, list | tuple) else [agents]))
    if len(agents) not in (1, 2):
        raise InputError(f"watch takes one agent or two, not {len(agents)}")
    viewing = Viewing(first_course=first_course, courses=courses, speed=speed)
    inline = out is None and in_notebook()
    replay = Replay(agents, task or agents[0].task, maps, layout, inline or out is not None)
    if inline:
        _film(replay, viewing, gif := io.BytesIO())
        show_gif(gif.getvalue())
    elif out is None:
        with open_window("use --out FILE.gif to write a GIF") as window:
            _show(replay, viewing, window)
    elif Path(out).suffix.lower() == ".gif":
        with replacing_our_own(Path(out), SIGNATURE) as file:
            _film(replay, viewing, file)
    else:
        raise InputError(f"{out}: the name of a GIF must end in .gif")


def _film(replay: Replay, viewing: Viewing, file: IO[bytes]) -> None:
    frames = (
        (moment.frame, moment.seconds(viewing.speed))
        for nth in range(viewing.courses)
        for moment in replay.moments(viewing.first_course + nth)
    )
    render.write_gif(file, frames, comment=SIGNATURE)


def _show(replay: Replay, viewing: Viewing, window: render.Window) -> None:
    course, speed, paused = viewing.first_course, viewing.speed, False
    moments = replay.moments(course)
    moment, since = next(moments), time.monotonic()
    while True:
        pace = f"{speed:.4g} steps/s"
        hints = [
            [("space", "resume" if paused else "pause"), ("right", "step"), ("up, down", pace)],
            [("n", "next course"), ("p", "previous"), ("r", "replay"), ("esc", "quit")],
        ]
        title = f"RC+ {moment.caption}, {pace}" + ", paused" * paused
        window.show(render.with_hints(moment.frame, hints), title)
        key = window.key(math.inf if paused else since + moment.seconds(speed))

        if key in (render.CLOSE, "escape", "q"):
            return
        if key in ("space", "right"):
            paused = key == "right" or not paused
        elif key in _SPEED_KEYS and _SLOWEST <= speed * _SPEED_KEYS[key] <= _FASTEST:
            speed *= _SPEED_KEYS[key]
        if key in (None, "right", *_COURSE_KEYS):
            since = time.monotonic()
            following = None if key in _COURSE_KEYS else next(moments, None)
            if following is None:
                course = max(0, course + _COURSE_KEYS.get(key or "", 1))
                moments = replay.moments(course)
            moment = following or next(moments)
