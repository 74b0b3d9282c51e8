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


class Board:
    """Keeps a grid drawn on a surface, by redrawing the cells that have changed."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        cells = max(shape)
        self._tile = min(96, max(USUAL_SIDE // cells, min(12, _LARGEST_SIDE // cells), 1))
        self.rect = pygame.Rect(0, 0, shape[1] * self._tile, shape[0] * self._tile)
        self._drawn = np.full(shape, -1)
        y, x = np.indices(shape)
        self._meadow = np.where((x * x * 7 + y * y * 3 + x * y * 5 + x) % 11 == 4, TUFTED, PLAIN)

    def update(self, surface: pygame.Surface, scene: Scene) -> None:
        """Bring the cells up to date, on the same surface as the last time."""
        light = self._meadow if scene.heat is None else _light(scene.heat)
        looks = scene.layers | light << 8
        for (x, y), (to_x, to_y) in set(itertools.pairwise(scene.trail)):
            looks[y, x] |= way(to_x - x, to_y - y) << 16
            looks[to_y, to_x] |= way(x - to_x, y - to_y) << 16
        size, (left, top) = self._tile, self.rect.topleft
        rows, columns = np.nonzero(looks != self._drawn)
        changes = zip(looks[rows, columns].tolist(), columns.tolist(), rows.tolist(), strict=True)
        surface.fblits(
            (tile(size, look & 255, look >> 8 & 255, look >> 16), (left + x * size, top + y * size))
            for look, x, y in changes
        )
        self._drawn = looks

    def draw_walker(self, surface: pygame.Surface, scene: Scene) -> None:
        """The walker and its load, which are larger than a cell so that the eye finds them."""
        x, y = scene.position
        centre = pygame.Vector2(x + 0.5, y + 0.5) * self._tile + self.rect.topleft
        size = max(18, self._tile + 6)
        if scene.layers[y, x] & Thing.RAFT:
            surface.blit(sprite(Thing.RAFT, 2 * size), centre - (0.72 * size, 1.08 * size))
        last_x, last_y = scene.trail[-2] if len(scene.trail) > 1 else scene.position
        surface.blit(walker(size, scene.mood, (x - last_x, y - last_y)), centre - (size / 2,) * 2)
        for thing, side in zip(PORTABLE, (0, -1, 1), strict=True):
            if scene.carried & thing:
                load = sprite(thing, round(0.56 * size))
                hand = pygame.Vector2(0.42 * side, 0.3 if side else -0.46)
                surface.blit(load, load.get_rect(center=centre + size * hand))


def decades(heat: Heat) -> tuple[int, int]:
    """The powers of ten at the dark and the bright end of the scale."""
    lit = heat.values[heat.values > 0]
    if lit.size == 0:
        return 0, 1
    brightest = math.ceil(math.log10(lit.max()) - 0.2)
    return min(math.floor(math.log10(lit.min())), brightest - 1), brightest


def _light(heat: Heat) -> NDArray[np.int64]:
    lit = heat.values > 0
    light = np.where(heat.values < 0, HATCHED, 0)
    light[lit] = np.interp(np.log10(heat.values[lit]), decades(heat), (1, SHADES - 1)).round()
    return light
