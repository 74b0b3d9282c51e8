"""Animated GIFs, written a frame at a time."""

from collections.abc import Iterable
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from render.panel import Frame

Colours = NDArray[np.uint32]
Indices = NDArray[np.intp]

_UNCHANGED, _ENTRIES = 0, 255
_CLEAR = np.uint32(1 << 24)  # no colour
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
    rows = _where_any(differs.reshape(len(frame), -1), axis=1)
    differs = differs[rows]
    left, right = _where_any(differs.reshape(len(rows), -1), axis=0)[[0, -1]] // 3
    colours = _packed(frame[rows, left : right + 1])
    np.copyto(colours, _CLEAR, where=_packed(differs[:, left : right + 1]) == 0)

    # Pictures are mostly runs of one colour, so each run is looked up once.
    starts = np.concatenate([[True], colours[1:] != colours[:-1]]).nonzero()[0]
    runs, lengths = colours[starts], np.diff(starts, append=len(colours))
    shown = runs != _CLEAR
    entries = np.full(len(runs), _UNCHANGED, np.uint8)
    palette, entries[shown] = _reduce(runs[shown], lengths[shown])

    indices = np.full((rows[-1] + 1 - rows[0], right + 1 - left), _UNCHANGED, np.uint8)
    indices[rows - rows[0]] = entries.repeat(lengths).reshape(len(rows), -1)
    patch = Image.fromarray(indices)
    patch.putpalette(bytes(3) + _channels(palette).tobytes())
    return patch, (int(left), int(rows[0]))


def _where_any(flags: NDArray[np.bool_], axis: int) -> Indices:
    """The lines that hold a flag, or else the first: a frame needs one pixel at least."""
    lines = np.flatnonzero(flags.any(axis=axis))
    return lines if len(lines) else np.zeros(1, np.intp)


def _reduce(colours: Colours, uses: Indices) -> tuple[Colours, Indices]:
    """A palette, and each colour's entry, counted from 1. Pillow's `quantize` is far slower."""
    palette, entries = np.unique(colours, return_inverse=True)
    if len(palette) <= _ENTRIES:
        return palette, entries + 1
    # The commonest of each region of the colour cube, so that none is far off, then the others.
    by_use = np.argsort(-np.bincount(entries, uses), kind="stable")
    follows = np.ones(len(palette), bool)
    follows[np.unique(palette[by_use] & 0xE0E0E0, return_index=True)[1]] = False
    kept, dropped = np.split(by_use[np.argsort(follows, kind="stable")], [_ENTRIES])
    points = _channels(palette).astype(np.float32)
    distances = points[dropped] @ (-2 * points[kept].T) + (points[kept] ** 2).sum(axis=1)
    nearest = np.empty(len(palette), np.intp)
    nearest[kept], nearest[dropped] = np.arange(_ENTRIES), distances.argmin(axis=1)
    return palette[kept], nearest[entries] + 1


def _packed(pixels: NDArray[np.uint8 | np.bool_]) -> Colours:
    """Each pixel as one number, read as four bytes of which the last is dropped."""
    padded = np.empty(pixels.size + 1, pixels.dtype)
    padded[:-1].reshape(pixels.shape)[...] = pixels
    words: Colours = np.ndarray(pixels.size // 3, "<u4", padded, strides=(3,))
    return words & np.uint32(0xFFFFFF)


def _channels(colours: Colours) -> NDArray[np.uint8]:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
