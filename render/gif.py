"""Animated GIFs, written a frame at a time."""

from collections.abc import Iterable
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from render.panel import Frame

_UNCHANGED = 0
_KEEP_LAST_FRAME = 1


def write_gif(file: IO[bytes], frames: Iterable[tuple[Frame, float]], comment: str) -> None:
    """Write (frame, seconds) pairs as a loop.

    Pillow's `save` would hold every frame in memory and find a palette for the whole of each.
    Here only the pixels that change get colours, and each frame is written as it comes.
    """
    last = None
    for frame, seconds in frames:
        if last is None:
            blank = Image.new("P", (frame.shape[1], frame.shape[0]))
            header, _ = GifImagePlugin.getheader(blank, info={"loop": 0, "comment": comment})
            file.writelines(header)
            last = ~frame
        patch, corner = _changes(last, frame)
        file.writelines(
            GifImagePlugin.getdata(
                patch,
                corner,
                # Browsers slow down a frame that is shorter than 20 ms.
                duration=max(20, 10 * round(100 * seconds)),
                transparency=_UNCHANGED,
                disposal=_KEEP_LAST_FRAME,
                include_color_table=True,
            )
        )
        last = frame
    file.write(b";")


def _changes(last: Frame, frame: Frame) -> tuple[Image.Image, tuple[int, int]]:
    """The box around the pixels that differ, with a palette of its own, and its corner."""
    differs = frame != last
    changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
    changed.flat[changed.argmax()] = True  # a frame needs one pixel at least
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)

    pixels = frame.reshape(-1, 3).take(np.flatnonzero(changed), axis=0)
    reduced = Image.fromarray(pixels[np.newaxis]).quantize(255)
    indices = np.full(changed[box].shape, _UNCHANGED, np.uint8)
    indices[changed[box]] = np.asarray(reduced)[0] + 1
    patch = Image.fromarray(indices)
    patch.putpalette([0, 0, 0, *(reduced.getpalette() or [])])
    return patch, (int(columns[0]), int(rows[0]))
