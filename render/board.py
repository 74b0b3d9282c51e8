"""The grid of a scene."""

import itertools
import math

import numpy as np
import pygame
from numpy.typing import NDArray

from render.colours import SHADES
from render.scene import Heat, Scene, Thing
from render.sprites import PORTABLE, sprite, walker
from render.tiles import HATCHED, PLAIN, TUFTED, tile, way

USUAL_SIDE = 480
_LARGEST_SIDE = 896
_SMALL_TILE, _LARGEST_TILE = 12, 96


class Board:
    """Keeps a grid drawn on a surface, by redrawing the cells that have changed."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        cells = max(shape)
        smallest = min(_SMALL_TILE, _LARGEST_SIDE // cells)
        self._tile = min(max(USUAL_SIDE // cells, smallest), _LARGEST_TILE)
        self.rect = pygame.Rect(0, 0, shape[1] * self._tile, shape[0] * self._tile)
        self._drawn = np.full(shape, -1)
        y, x = np.indices(shape)
        self._meadow = np.where((x * x * 7 + y * y * 3 + x * y * 5 + x) % 11 == 4, TUFTED, PLAIN)

    def update(self, surface: pygame.Surface, scene: Scene) -> None:
        """Bring the cells up to date, on the same surface as the last time."""
        light = self._meadow if scene.heat is None else _light(scene.heat)
        looks = scene.layers | light << 8
        looks[scene.position[::-1]] &= ~Thing.RAFT.value  # that one is drawn with the walker
        for (x, y), (to_x, to_y) in set(itertools.pairwise(scene.trail)):
            looks[y, x] |= way(to_x - x, to_y - y) << 16
            looks[to_y, to_x] |= way(x - to_x, y - to_y) << 16
        size, (left, top) = self._tile, self.rect.topleft
        rows, columns = np.nonzero(looks != self._drawn)
        changes = zip(looks[rows, columns].tolist(), columns.tolist(), rows.tolist(), strict=True)
        tiles = [
            (tile(size, look & 255, look >> 8 & 255, look >> 16), (left + x * size, top + y * size))
            for look, x, y in changes
        ]
        surface.blits(tiles, doreturn=False)
        self._drawn = looks

    def draw_figures(self, surface: pygame.Surface, scene: Scene) -> None:
        """What is drawn larger than a cell, so that the eye finds it."""
        size = max(18, self._tile + 6)
        if self._tile < _SMALL_TILE:
            star = sprite(Thing.RESOURCE, size)
            for y, x in np.argwhere(scene.layers & Thing.RESOURCE.value).tolist():
                surface.blit(star, star.get_rect(center=self._middle(x, y)))
        x, y = scene.position
        centre = self._middle(x, y)
        if scene.layers[y, x] & Thing.RAFT:
            surface.blit(sprite(Thing.RAFT, 2 * size), centre - (0.72 * size, 1.08 * size))
        last_x, last_y = scene.trail[-2] if len(scene.trail) > 1 else scene.position
        surface.blit(walker(size, scene.mood, (x - last_x, y - last_y)), centre - (size / 2,) * 2)
        for thing, side in zip(PORTABLE, (0, -1, 1), strict=True):
            if scene.carried & thing:
                load = sprite(thing, round(0.56 * size))
                hand = pygame.Vector2(0.42 * side, 0.3 if side else -0.46)
                surface.blit(load, load.get_rect(center=centre + size * hand))

    def _middle(self, x: int, y: int) -> pygame.Vector2:
        return pygame.Vector2(x + 0.5, y + 0.5) * self._tile + self.rect.topleft


def scale_of(heat: Heat) -> tuple[int, float]:
    """The power of ten at the dark end of the scale, and the value at the bright end."""
    lit = heat.values[heat.values > 0]
    if lit.size == 0:
        return 0, 10
    return math.ceil(math.log10(lit.min())) - 1, float(lit.max())


def _light(heat: Heat) -> NDArray[np.int64]:
    darkest, highest = scale_of(heat)
    lit, ends = heat.values > 0, (darkest, math.log10(highest))
    light = np.where(heat.values < 0, HATCHED, 0)
    light[lit] = np.interp(np.log10(heat.values[lit]), ends, (1, SHADES - 1)).round()
    return light
