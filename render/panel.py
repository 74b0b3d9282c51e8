"""A scene as a picture: the board, with the words above and below it."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from render import colours
from render.board import USUAL_SIDE, Board, scale_of
from render.colours import INK, MOODS, MUTED, PAGE, TEXT, WELL, Colour
from render.pen import pill, text
from render.scene import Heat, Scene, Thing
from render.sprites import PORTABLE, sprite
from render.tiles import tile

Frame = NDArray[np.uint8]
"""RGB pixels, indexed `[y, x, channel]`."""

_MARGIN, _HEADER, _FOOTER = 16, 72, 88
_ICON = 24
_SMALL, _LARGE = 20, 29
_KEY = {
    "resource": Thing.RESOURCE,
    "stone": Thing.STONE,
    "trap": Thing.TRAP,
    "water": Thing.WATER,
    "bridge": Thing.BRIDGE,
    "raft": Thing.RAFT,
}


def surface_of(frame: Frame) -> pygame.Surface:
    """A surface that shares a frame's memory."""
    return pygame.image.frombuffer(frame.data, (frame.shape[1], frame.shape[0]), "RGB")


class Panel:
    """Draws scenes with grids of one shape. A frame's size depends on that shape alone."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._board = board = Board(shape)
        width = max(board.rect.width, USUAL_SIDE) + 2 * _MARGIN
        height = _HEADER + board.rect.height + _FOOTER
        # Video encoders want even sides.
        self._backdrop = np.full((height + height % 2, width + width % 2, 3), PAGE, np.uint8)
        board.rect.midtop = width // 2, _HEADER
        self._left, self._right = _MARGIN, width - _MARGIN

    def draw(self, scene: Scene) -> Frame:
        """A new frame, which later calls leave alone."""
        self._board.update(surface_of(self._backdrop), scene)
        frame = self._backdrop.copy()
        surface = surface_of(frame)
        self._header(surface, scene)
        self._footer(surface, scene)
        self._board.draw_figures(surface, scene)
        if scene.dimmed:
            board = self._board.rect
            cells = frame[board.top : board.bottom, board.left : board.right]
            cells -= cells // 3
        if scene.caption:
            self._caption(surface, scene)
        return frame

    def _header(self, surface: pygame.Surface, scene: Scene) -> None:
        x = self._right
        for label, mood in reversed(scene.badges):
            badge = _put(surface, pill(22, 22, MOODS[mood] if mood else WELL, 11), midright=(x, 24))
            figure = text(label, _SMALL, INK if mood else MUTED)
            _put(surface, figure, center=(badge.centerx, badge.centery + 1))
            x = badge.left - 5
        _put(surface, _title(scene.title, x - self._left - 8), midleft=(self._left, 25))
        _put(surface, text(scene.subtitle, _SMALL, MUTED), midleft=(self._left, 53))

        clock = pygame.Rect(self._right - 130, 50, 130, 5)
        steps = text(f"step {scene.step} / {scene.step_limit}", _SMALL, MUTED)
        _put(surface, steps, midright=(clock.left - 10, 53))
        surface.fill(WELL, clock)
        clock.width = clock.width * scene.step // scene.step_limit
        surface.fill(MOODS[scene.mood], clock)

    def _footer(self, surface: pygame.Surface, scene: Scene) -> None:
        y = self._board.rect.bottom + 26
        _put(surface, text("carrying", _SMALL, MUTED), midleft=(self._left, y))
        for index, thing in enumerate(PORTABLE):
            slot = _put(surface, pill(28, 28, WELL, 6), midleft=(self._left + 66 + 32 * index, y))
            if scene.carried & thing:
                _put(surface, sprite(thing, _ICON), center=slot.center)
        if scene.heat is None:
            surface.blit(_key(), (self._left, y + 24))
        else:
            self._scale(surface, scene.heat, y)
            y += 36
            x = _icons(surface, "attracts", colours.ATTRACTING, scene.heat.attracts, self._left, y)
            x = max(x + 12, min(self._right - 284, self._right - 60 - 28 * len(scene.heat.repels)))
            _icons(surface, "repels", colours.REPELLING, scene.heat.repels, x, y)

    def _scale(self, surface: pygame.Surface, heat: Heat, y: int) -> None:
        _put(surface, text("landscape", _SMALL, MUTED), midleft=(self._right - 284, y))
        left = self._right - 162
        for index, colour in enumerate(colours.LAND_HEAT):
            surface.fill(colour, (left + 4 * index, y - 6, 4, 12))
        power, highest = scale_of(heat)
        ten = _put(surface, text("10", _SMALL, MUTED), midleft=(left - 38, y))
        _put(surface, text(str(power), 16, MUTED), midleft=(ten.right + 1, y - 6))
        _put(surface, text(f"{highest:.2g}", _SMALL, MUTED), midleft=(self._right - 27, y))

    def _caption(self, surface: pygame.Surface, scene: Scene) -> None:
        board = self._board.rect
        in_top_half = 2 * scene.position[1] < len(scene.layers) - 1
        y = board.top + board.height * (3 if in_top_half else 1) // 4
        words = text(scene.caption, _LARGE, MOODS[scene.mood])
        _put(surface, pill(words.get_width() + 44, 44, PAGE, 22), center=(board.centerx, y))
        _put(surface, words, center=(board.centerx, y + 1))


def with_hints(frame: Frame, hints: Sequence[Sequence[tuple[str, str]]]) -> Frame:
    """A frame with lines of (keys, what they do) under it."""
    strip = np.full((26 * len(hints) + 12, frame.shape[1], 3), PAGE, np.uint8)
    surface = surface_of(strip)
    surface.fill(WELL, (0, 0, frame.shape[1], 1))
    for line, pairs in enumerate(hints):
        x, y = _MARGIN, 20 + 26 * line
        for keys, effect in pairs:
            label = text(keys, 18, TEXT)
            cap = _put(surface, pill(label.get_width() + 12, 20, WELL, 5), midleft=(x, y - 1))
            _put(surface, label, center=(cap.centerx, y))
            x = _put(surface, text(effect, 18, MUTED), midleft=(cap.right + 6, y)).right + 14
    return np.vstack([frame, strip])


def _put(surface: pygame.Surface, picture: pygame.Surface, **anchor: Any) -> pygame.Rect:
    place = picture.get_rect(**anchor)
    surface.blit(picture, place)
    return place


def _icon(things: int) -> pygame.Surface:
    return tile(_ICON, things) if things & (Thing.WATER | Thing.BRIDGE) else sprite(things, _ICON)


def _icons(
    surface: pygame.Surface, label: str, colour: Colour, kinds: Sequence[int], x: int, y: int
) -> int:
    x = _put(surface, text(label, _SMALL, colour), midleft=(x, y)).right + 10
    for things in kinds:
        x = _put(surface, _icon(things), midleft=(x, y)).right + 4
    return x if kinds else _put(surface, text("nothing", _SMALL, MUTED), midleft=(x, y)).right


@functools.cache
def _key() -> pygame.Surface:
    surface = surface_of(np.full((_ICON, USUAL_SIDE, 3), PAGE, np.uint8))
    x = 0
    for name, thing in _KEY.items():
        icon = _put(surface, _icon(thing), topleft=(x, 0))
        x = _put(surface, text(name, _SMALL, MUTED), midleft=(icon.right + 5, 13)).right + 12
    return surface


@functools.lru_cache(maxsize=16)
def _title(title: str, room: int) -> pygame.Surface:
    """The title, or as much of its end as fits: the end of a path says most."""
    title = shown = title[-100:]
    while text(shown, _LARGE, TEXT).get_width() > room:
        title = title[1:]
        shown = f"…{title}"
    return text(shown, _LARGE, TEXT)
