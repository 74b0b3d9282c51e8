"""Things as small pictures, for figures that another library draws."""

import numpy as np
import pygame
from numpy.typing import NDArray

from render.scene import Thing
from render.sprites import sprite
from render.tiles import TUFTED, tile


def icon(things: int, size: int) -> NDArray[np.uint8]:
    """RGBA pixels `[y, x]`: a cell of grass, water or bridge, or else things on clear ground."""
    is_ground = not things or things & (Thing.WATER | Thing.BRIDGE)
    surface = tile(size, things, TUFTED) if is_ground else sprite(things, size)
    return np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8).reshape(size, size, 4)
