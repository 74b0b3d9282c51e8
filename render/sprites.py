"""The things and the walker. Each has a shape of its own, so that none depends on colour."""

import functools

import pygame

from render.colours import INK, WHITE, mix
from render.pen import Pen, star
from render.scene import Mood, Thing

PORTABLE = (Thing.STONE, Thing.A, Thing.B)

_GOLD = (255, 204, 51)
_GREY = (170, 178, 188)
_RED = (232, 62, 70)
_ORANGE = (255, 146, 56)
_VIOLET = (140, 96, 232)


@functools.lru_cache(maxsize=256)
def sprite(things: int, size: int) -> pygame.Surface:
    """Some things on a clear square. Several share it, each a little smaller."""
    present = [thing for thing in _SHAPES if things & thing]
    if len(present) == 1:
        pen = Pen(size)
        _SHAPES[present[0]](pen)
        return pen.finish()
    surface = pygame.Surface((size, size), pygame.SRCALPHA)
    small = round(size * 0.66)
    spare = size - small
    corners = [(0, 0), (spare, spare)]
    if len(present) > 2:
        corners = [(spare // 2, 0), (0, spare), (spare, spare)]
    surface.blits([(sprite(one, small), at) for one, at in zip(present, corners, strict=False)])
    return surface


@functools.lru_cache(maxsize=256)
def walker(size: int, mood: Mood, heading: tuple[int, int]) -> pygame.Surface:
    """The agent, which looks the way that it goes."""
    pen = Pen(size)
    for x in (0.27, 0.73):
        pen.disc(WHITE, (x, 0.22), 0.12, outlined=True)
    pen.disc(mix(WHITE, INK, 0.16), (0.5, 0.54), 0.37, outlined=True)
    pen.disc(WHITE, (0.5, 0.505), 0.335)
    for x in (0.27, 0.73):
        pen.disc(WHITE, (x, 0.22), 0.12)
    for x in (0.36, 0.64):
        if mood is Mood.CALM:
            pen.disc(INK, (x + 0.07 * heading[0], 0.52 + 0.07 * heading[1]), 0.065)
        elif mood is Mood.GLAD:
            pen.line(INK, [(x - 0.07, 0.52), (x, 0.44), (x + 0.07, 0.52)], 0.06)
        elif mood is Mood.TIRED:
            pen.line(INK, [(x - 0.07, 0.54), (x, 0.58), (x + 0.07, 0.54)], 0.06)
        else:
            for slope in (-0.07, 0.07):
                pen.line(INK, [(x - 0.07, 0.52 - slope), (x + 0.07, 0.52 + slope)], 0.055)
    if mood is Mood.GLAD:
        pen.shape(INK, [(0.4, 0.63), (0.6, 0.63), (0.56, 0.73), (0.44, 0.73)])
    return pen.finish()


def _resource(pen: Pen) -> None:
    pen.shape(_GOLD, star(5, 0.46, 0.22, (0.5, 0.54)), outlined=True)
    pen.shape(mix(_GOLD, WHITE, 0.55), star(5, 0.22, 0.1, (0.5, 0.54)))


def _stone(pen: Pen) -> None:
    left, peak, right = (0.17, 0.58), (0.55, 0.23), (0.84, 0.62)
    top = [left, (0.3, 0.3), peak, (0.76, 0.36)]
    pen.shape(mix(_GREY, INK, 0.2), [*top, right, (0.72, 0.77), (0.28, 0.77)], outlined=True)
    pen.shape(_GREY, [*top, (0.66, 0.6), (0.36, 0.66)])
    pen.shape(mix(_GREY, WHITE, 0.55), [(0.3, 0.3), peak, (0.56, 0.4), (0.32, 0.48)])


def _trap(pen: Pen) -> None:
    pen.shape(_RED, star(8, 0.43, 0.27), outlined=True)
    pen.disc(INK, (0.5, 0.5), 0.15)


def _part_a(pen: Pen) -> None:
    pen.shape(_ORANGE, [(0.5, 0.09), (0.93, 0.86), (0.07, 0.86)], outlined=True)
    pen.letter(INK, "A", (0.5, 0.62), 0.36)


def _part_b(pen: Pen) -> None:
    pen.shape(_VIOLET, [(0.16, 0.16), (0.84, 0.16), (0.84, 0.84), (0.16, 0.84)], outlined=True)
    pen.letter(WHITE, "B", (0.51, 0.5), 0.44)


def _raft(pen: Pen) -> None:
    pen.line(INK, [(0.62, 0.08), (0.62, 0.75)], 0.06)
    pen.shape(_ORANGE, [(0.64, 0.08), (0.94, 0.58), (0.64, 0.58)], outlined=True)
    pen.shape(_VIOLET, [(0.07, 0.7), (0.93, 0.7), (0.82, 0.87), (0.18, 0.87)], outlined=True)


_SHAPES = {
    Thing.RESOURCE: _resource,
    Thing.TRAP: _trap,
    Thing.STONE: _stone,
    Thing.A: _part_a,
    Thing.B: _part_b,
    Thing.RAFT: _raft,
}
