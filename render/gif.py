"""Animated GIFs, written a frame at a time."""

from collections.abc import Iterable
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from render.panel import Frame

Numbers = NDArray[np.uint32]

_UNCHANGED, _COLOURS = 0, 255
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
    rows, columns, colours = _changed_pixels(last, frame)
    palette, entries = _reduce(colours)
    top, left = int(rows[0]), int(columns.min())
    height, width = rows[-1] + 1 - top, columns.max() + 1 - left
    indices = np.full(height * width, _UNCHANGED, np.uint8)
    indices[(rows - top) * width + (columns - left)] = entries + 1
    patch = Image.fromarray(indices.reshape(height, width))
    patch.putpalette(bytes(3) + _channels(palette).tobytes())
    return patch, (left, top)


def _changed_pixels(last: Frame, frame: Frame) -> tuple[Numbers, Numbers, Numbers]:
    """The row, the column and the 24-bit colour of each pixel that differs, or of the first."""
    differs = (frame != last).ravel()
    differs[differs.argmax()] = True  # a frame needs one pixel at least
    places = differs.nonzero()[0].astype(np.uint32) // 3
    places = places[_starts_a_run(places)]
    red, green, blue = frame.reshape(-1, 3).take(places, axis=0).T.astype(np.uint32)
    rows = places // frame.shape[1]
    return rows, places - rows * frame.shape[1], red | green << 8 | blue << 16


def _reduce(colours: Numbers) -> tuple[Numbers, NDArray[np.uint8]]:
    """A palette, and the entry for each colour. Pillow's `quantize` takes ten times as long."""
    starts = _starts_a_run(colours).nonzero()[0]
    lengths = np.diff(starts, append=len(colours))
    palette, of_run = np.unique(colours[starts], return_inverse=True)
    if len(palette) > _COLOURS:
        # The commonest of each region of the colour cube, so that none is far off, then the others.
        by_use = np.argsort(-np.bincount(of_run, lengths))
        _, leaders = np.unique(palette[by_use] & 0xE0E0E0, return_index=True)
        is_led = np.ones(len(palette), bool)
        is_led[leaders] = False
        kept, dropped = np.split(by_use[np.argsort(is_led, kind="stable")], [_COLOURS])
        points = _channels(palette).astype(np.float32)
        distances = points[dropped] @ (-2 * points[kept].T) + (points[kept] ** 2).sum(axis=1)
        entries = np.empty(len(palette), np.intp)
        entries[kept], entries[dropped] = np.arange(_COLOURS), distances.argmin(axis=1)
        palette, of_run = palette[kept], entries[of_run]
    return palette, of_run.astype(np.uint8).repeat(lengths)


def _starts_a_run(values: Numbers) -> NDArray[np.bool_]:
    return np.concatenate([[True], values[1:] != values[:-1]])


def _channels(colours: Numbers) -> NDArray[np.uint8]:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
