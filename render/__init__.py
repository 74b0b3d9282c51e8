"""Draws a plain `Scene` with pygame, as an array, a window or a GIF. It knows no rule."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from render.gif import write_gif
from render.icons import icon
from render.panel import Frame, Panel, with_hints
from render.scene import Heat, Mood, Scene, Thing
from render.window import CLOSE, Window

__all__ = [
    "CLOSE",
    "Frame",
    "Heat",
    "Mood",
    "Panel",
    "Scene",
    "Thing",
    "Window",
    "icon",
    "with_hints",
    "write_gif",
]
