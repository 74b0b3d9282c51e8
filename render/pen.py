"""Smooth shapes and text."""

import functools
import itertools
import math
from collections.abc import Sequence

import pygame

from render.colours import INK, Colour

Spot = tuple[float, float]

_OVERSAMPLING = 4
_OUTLINE = 0.045


class Pen:
    """Draws on a square that runs from 0 to 1, large, and shrinks the result to smooth it."""

    def __init__(self, size: int, edges: Colour = INK) -> None:
        self._size = size
        self._scale = max(size * _OVERSAMPLING, 64)
        self._surface = pygame.Surface((self._scale, self._scale), pygame.SRCALPHA)
        # Clear pixels lend their colour to the edges when they shrink.
        self._surface.fill((*edges, 0))

    def disc(self, colour: Colour, centre: Spot, radius: float, outlined: bool = False) -> None:
        if outlined:
            self.disc(INK, centre, radius + _OUTLINE)
        pygame.draw.circle(self._surface, colour, self._pixels(centre), radius * self._scale)

    def line(self, colour: Colour, spots: Sequence[Spot], width: float) -> None:
        """A line with round ends and corners."""
        for start, end in itertools.pairwise(map(pygame.Vector2, spots)):
            side = (end - start).normalize().rotate(90) * width / 2
            corners = start + side, end + side, end - side, start - side
            self.shape(colour, [(x, y) for x, y in corners])
        for spot in spots:
            self.disc(colour, spot, width / 2)

    def shape(self, colour: Colour, corners: Sequence[Spot], outlined: bool = False) -> None:
        if outlined:
            self.line(INK, [*corners, corners[0]], 2 * _OUTLINE + 0.02)
        pygame.draw.polygon(self._surface, colour, [self._pixels(spot) for spot in corners])

    def letter(self, colour: Colour, letter: str, centre: Spot, height: float) -> None:
        glyph = _font(round(2 * height * self._scale)).render(letter, True, colour)
        glyph = glyph.subsurface(glyph.get_bounding_rect())
        self._surface.blit(glyph, glyph.get_rect(center=self._pixels(centre)))

    def finish(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self._surface, (self._size, self._size))

    def _pixels(self, spot: Spot) -> Spot:
        return spot[0] * self._scale, spot[1] * self._scale


def star(points: int, outer: float, inner: float, centre: Spot = (0.5, 0.5)) -> list[Spot]:
    """The corners of a star that points up."""
    return [
        (
            centre[0] + radius * math.sin(index * math.pi / points),
            centre[1] - radius * math.cos(index * math.pi / points),
        )
        for index, radius in enumerate([outer, inner] * points)
    ]


@functools.lru_cache(maxsize=1024)
def text(words: str, size: int, colour: Colour) -> pygame.Surface:
    """Words in pygame's own font, which is the same on every machine."""
    # Set small, its letters would be unevenly spaced.
    large = _font(3 * size).render(words, True, colour)
    return pygame.transform.smoothscale(large, (large.get_width() // 3, large.get_height() // 3))


def _font(size: int) -> pygame.font.Font:
    # No font is kept, as it would die with the `pygame.quit()` of any other library.
    pygame.font.init()
    return pygame.font.Font(None, size)


@functools.lru_cache(maxsize=256)
def pill(width: int, height: int, colour: Colour, radius: int) -> pygame.Surface:
    """A rectangle with round corners."""
    large = pygame.Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.rect(large, colour, large.get_rect(), border_radius=radius * _OVERSAMPLING)
    return pygame.transform.smoothscale(large, (width, height))
