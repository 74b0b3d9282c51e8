"""Whole cells, each drawn once and then kept."""

import functools
import math

import pygame

from render import colours
from render.colours import INK, SHADES, WHITE, mix
from render.pen import Pen
from render.scene import Thing
from render.sprites import sprite

# A cell's light is a shade of heat, from 0 to SHADES - 1, or one of these.
HATCHED, PLAIN, TUFTED = range(SHADES, SHADES + 3)


def way(dx: int, dy: int) -> int:
    """The bit that stands for a trail from the middle of a cell toward a neighbour."""
    return 1 << (3 * dy + dx + 4)


@functools.lru_cache(maxsize=4096)
def tile(size: int, things: int, light: int = PLAIN, ways: int = 0) -> pygame.Surface:
    """A cell: its ground, the trail across it, and what lies on it."""
    surface = _ground(size, things & (Thing.WATER | Thing.BRIDGE), light).copy()
    if ways:
        surface.blit(_footprints(size, ways), (0, 0))
    surface.blit(sprite(things, size), (0, 0))
    return surface


@functools.lru_cache(maxsize=512)
def _ground(size: int, things: int, light: int) -> pygame.Surface:
    colour = colours.WATER if things else colours.GRASS
    if light <= HATCHED:
        colour = (colours.WATER_HEAT if things else colours.LAND_HEAT)[light % SHADES]
    # The byte order of a frame, so that a blit is a plain copy.
    surface = pygame.image.frombytes(bytes(colour) * size * size, (size, size), "RGB")
    if not things and size >= 10:
        for edge in ((0, size - 1, size, 1), (size - 1, 0, 1, size)):
            surface.fill(mix(colour, INK, 0.08) if light else mix(colour, WHITE, 0.05), edge)

    pen = Pen(size, edges=colour)
    if light == HATCHED:
        for x in (-0.5, 0.0, 0.5, 1.0):
            pen.line(mix(colour, colours.REPELLING, 0.45), [(x - 1, 1.5), (x + 1, -0.5)], 0.07)
    if things & Thing.BRIDGE:
        _bridge(pen)
    elif things and light != HATCHED:
        ripple = [(0.2 + 0.05 * i, 0.5 + 0.06 * math.cos(i * math.pi / 3)) for i in range(13)]
        pen.line(mix(colour, colours.WATER if 20 < light < SHADES else WHITE, 0.45), ripple, 0.07)
    elif light == TUFTED:
        for tip in ((0.34, 0.46), (0.47, 0.38), (0.6, 0.47)):
            pen.line(mix(colour, WHITE, 0.16), [((tip[0] + 0.47) / 2, 0.62), tip], 0.05)
    surface.blit(pen.finish(), (0, 0))
    return surface


def _bridge(pen: Pen) -> None:
    paving = (206, 196, 176)
    pen.shape(INK, [(0, 0.08), (1, 0.08), (1, 0.92), (0, 0.92)])
    pen.shape(mix(paving, INK, 0.45), [(0, 0.13), (1, 0.13), (1, 0.87), (0, 0.87)])
    for top, lefts in ((0.15, (0.02, 0.52)), (0.52, (-0.23, 0.27, 0.77))):
        for left in lefts:
            right, bottom = left + 0.45, top + 0.32
            pen.shape(paving, [(left, top), (right, top), (right, bottom), (left, bottom)])


@functools.lru_cache(maxsize=512)
def _footprints(size: int, ways: int) -> pygame.Surface:
    # Dots a third of a cell apart make a line that never cuts a neighbour's corner.
    pen = Pen(size)
    radius = max(0.075, 0.9 / size)
    for dx in (-1, 0, 1):
        for dy in (-1, 0, 1):
            if ways & way(dx, dy) or dx == dy == 0:
                spot = 0.5 + dx / 3, 0.5 + dy / 3
                pen.disc(mix(INK, colours.GRASS, 0.3), spot, radius + 0.035)
                pen.disc(WHITE, spot, radius)
    return pen.finish()
