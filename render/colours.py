"""The palette."""

import numpy as np

from render.scene import Mood

Colour = tuple[int, int, int]

PAGE = (16, 22, 30)
WELL = (36, 46, 59)
TEXT = (236, 241, 245)
MUTED = (143, 158, 174)
INK = (20, 27, 36)
WHITE = (255, 255, 255)
REPELLING = (255, 110, 130)
ATTRACTING = (240, 236, 160)

GRASS = (92, 156, 96)
WATER = (52, 130, 208)
MOODS = {
    Mood.CALM: TEXT,
    Mood.GLAD: (120, 224, 150),
    Mood.HURT: (255, 122, 112),
    Mood.TIRED: (255, 196, 96),
}

SHADES = 32


def _ramp(*stops: Colour) -> list[Colour]:
    places = np.linspace(0, len(stops) - 1, SHADES)
    channels = [np.interp(places, range(len(stops)), channel) for channel in np.transpose(stops)]
    return [(round(r), round(g), round(b)) for r, g, b in zip(*channels, strict=True)]


# Both ramps rise steadily in lightness, so that heat reads alike on land, on water and in grey.
LAND_HEAT = _ramp(
    (22, 38, 50), (26, 72, 76), (44, 114, 92), (96, 160, 96), (176, 204, 108), (250, 242, 170)
)
WATER_HEAT = _ramp((22, 50, 112), (36, 92, 170), WATER, (94, 170, 230), (150, 212, 246))


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour`, moved a share of the way to `other`."""
    r, g, b = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return r, g, b
