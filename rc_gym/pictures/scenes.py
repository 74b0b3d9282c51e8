"""Snapshots as scenes, and an env's pictures."""

import os
import time
import warnings
from typing import Any

import numpy as np

from rc_gym.kernels.world import rules
from rc_gym.pictures.renderer import render
from rc_gym.pictures.snapshot import Insight, Snapshot

Mood, Thing = render.Mood, render.Thing

_ENDINGS = {
    None: ("", Mood.CALM),
    "resource": ("Reached the resource", Mood.GLAD),
    "raft": ("Built a raft", Mood.GLAD),
    "trap": ("Caught in a trap", Mood.HURT),
    "water": ("Drowned", Mood.HURT),
    "timeout": ("Out of time", Mood.TIRED),
}
_OBJECTS = {
    rules.RESOURCE: Thing.RESOURCE,
    rules.STONE: Thing.STONE,
    rules.WATER: Thing.WATER,
    rules.TRAP: Thing.TRAP,
    rules.A: Thing.A,
    rules.B: Thing.B,
}
_HANDS = {rules.HAND_STONE: Thing.STONE, rules.HAND_A: Thing.A, rules.HAND_B: Thing.B}


def _things(bits: int, meanings: dict[int, render.Thing]) -> int:
    return sum(thing for bit, thing in meanings.items() if bits & bit)


_LAYERS = np.array([_things(cell, _OBJECTS) for cell in range(rules.KINDS)], np.uint8)
_LAYERS[[rules.RAFT, rules.RAFT | rules.STONE]] = Thing.WATER | Thing.RAFT


def scene_of(snapshot: Snapshot, insight: Insight | None = None, **words: Any) -> render.Scene:
    """The scene of a snapshot. Keywords give its `title`, `subtitle` and `badges`."""
    layers = _LAYERS[snapshot.cells]
    layers[snapshot.start_cells & ~snapshot.cells & rules.WATER != 0] |= Thing.BRIDGE.value
    heat = None
    if insight:
        attracts, repels = _LAYERS[list(insight.attracts)], _LAYERS[list(insight.repels)]
        heat = render.Heat(insight.landscape, attracts.tolist(), repels.tolist())
    caption, mood = _ENDINGS[snapshot.outcome]
    return render.Scene(
        layers,
        snapshot.position,
        snapshot.trail,
        carried=_things(snapshot.carried, _HANDS),
        heat=heat,
        step=snapshot.steps,
        step_limit=snapshot.step_limit,
        caption=caption,
        mood=mood,
        **words,
    )


class Painter:
    """Draws the snapshots of one env, as arrays (`rgb_array`) or in a window (`human`)."""

    def __init__(self, render_mode: str, fps: float) -> None:
        self._panel: render.Panel | None = None
        self._window = render.Window() if render_mode == "human" else None
        self._seconds = 1 / fps
        self._shown_at = 0.0
        self._dismissed = False
        if self._window and "SDL_VIDEODRIVER" not in os.environ and not self._window.can_be_seen():
            warnings.warn('there is no display to show render_mode="human" on', stacklevel=2)

    def draw(self, snapshot: Snapshot) -> render.Frame | None:
        """A new RGB frame or, for a window, None once it is time for the next."""
        if self._dismissed:
            return None
        self._panel = self._panel or render.Panel(snapshot.cells.shape)
        title = f"Map {snapshot.map_number}" if snapshot.map_number else "Own layout"
        subtitle = f"{snapshot.maps_completed} completed"
        frame = self._panel.draw(scene_of(snapshot, title=title, subtitle=subtitle))
        if self._window is None:
            return frame
        self._window.show(frame, "RC+")
        while key := self._window.key(self._shown_at + self._seconds):
            if key == render.CLOSE:  # the episode goes on unseen
                self._dismissed = True
                self.close()
                break
        self._shown_at = time.monotonic()
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
