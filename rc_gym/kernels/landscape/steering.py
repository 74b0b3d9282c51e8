"""The landscape that an animat climbs: a workspace that remembers the last ones computed.

`attract` and `repel` are `uint64` masks, with bit `k` set if cells equal to `k` attract or repel.
Grass does neither, whatever bit 0 says.
"""

import math

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined, new_record, subroutine
from rc_gym.kernels.jit.lanes import LANES, load, lowest_bit, members, store
from rc_gym.kernels.jit.streams import scramble
from rc_gym.kernels.landscape.shortcuts import NOT_EVIDENT, evident_move, is_among
from rc_gym.kernels.landscape.shunting import CAP, SCALE, SPREAD, TILES, offset, publish, settle
from rc_gym.kernels.world.rules import MAX_SIDE, MOVE_X, MOVE_Y, MOVES

_MAX_FIELD = (MAX_SIDE // TILES + 2) ** 2 * LANES
_MAX_CHUNKS = MAX_SIDE**2 // LANES
_MAX_REMEMBERED = 64
_BUCKETS = 1024

LANDSCAPE = np.dtype(
    [
        *((name, np.float32, _MAX_FIELD) for name in ("activity", "spare", "drive", "spread")),
        ("open_ground", np.float32, _MAX_FIELD),  # `spread` on grass: zero past the grid
        ("fields", np.float32, 3 * _MAX_FIELD),  # the remembered landscapes
        ("keys", np.uint32, 3 * _MAX_CHUNKS),  # the `signs` of each
        ("signs", np.uint32, _MAX_CHUNKS),  # for each 16 cells: which attract, and which repel
        ("slots", np.uint16, MAX_SIDE**2),  # each cell's place in a field
        ("buckets", np.uint8, _BUCKETS),  # from a hash of `signs` to a remembered landscape
        ("strength", np.float32),
        ("roams", np.bool_),
        ("up_to_date", np.bool_),
        ("flat_columns", np.int64),  # so many, from the left, are known to have no activity
        *((name, np.int64) for name in ("width", "rows", "columns", "iterations", "field_size")),
        *((name, np.int64) for name in ("capacity", "newest", "current")),
    ],
    align=True,
)


def new_landscape(height: int, width: int, iota: float, roams: bool = False) -> Record:
    """A workspace for grids of one shape. It is no part of any state, and serves one thread."""
    rows, columns = math.ceil(height / TILES), math.ceil(width / TILES)
    field_size = (rows + 2) * (columns + 2) * LANES
    landscape = new_record(
        LANDSCAPE,
        strength=np.float32(iota) * np.float32(SCALE),
        roams=roams,
        width=width,
        rows=rows,
        columns=columns,
        iterations=math.ceil(2.5 * max(height, width)),
        field_size=field_size,
        capacity=min(
            _MAX_REMEMBERED,
            3 * _MAX_FIELD // field_size,
            3 * MAX_SIDE**2 // (rows * columns * LANES),
        ),
    )
    y, x = np.indices((height, width)).reshape(2, -1)
    slots = offset.py_func(y % rows, x % columns, rows) + y // rows * TILES + x // columns  # type: ignore[attr-defined]
    landscape["slots"][: slots.size] = slots
    landscape["open_ground"][slots] = SPREAD
    landscape["keys"] = 0xFFFFFFFF  # no cell both attracts and repels, so this matches nothing
    return landscape


def current_heights(landscape: Record, shape: tuple[int, int]) -> Array:
    """The landscape last used, as float64 `[y, x]` in the model's units."""
    slots = landscape["slots"][: math.prod(shape)].reshape(shape).astype(np.int64)
    heights: Array = landscape["fields"][landscape["current"] + slots].astype(np.float64) / SCALE
    return heights


@subroutine
def steer(
    landscape: Record, cells: Array, body: Record, attract: np.uint64, repel: np.uint64
) -> int:
    """The move to the highest neighbour, or 0 if none is higher."""
    forget(landscape)
    return steer_again(landscape, cells, body, attract, repel)


@inlined
def forget(landscape: Record) -> None:
    landscape.up_to_date, landscape.flat_columns = False, 0


@inlined
def steer_again(
    landscape: Record, cells: Array, body: Record, attract: np.uint64, repel: np.uint64
) -> int:
    """Like `steer`, for a caller that calls `forget` when the drives change."""
    if not landscape.up_to_date:
        if body.x < landscape.flat_columns and not is_among(repel, cells, body.x, body.y):
            return 0
        move = evident_move(landscape, cells, body, attract, repel)
        if move != NOT_EVIDENT:
            return move
        survey(landscape, cells, attract, repel)
    return _climb(landscape, body)


@subroutine
def survey(landscape: Record, cells: Array, attract: np.uint64, repel: np.uint64) -> None:
    """Make the landscape of these drives the current one, from memory if it is there."""
    not_grass = ~np.uint64(1)
    chunks = _read_signs(landscape, cells, attract & not_grass, repel & not_grass)
    digest = np.uint64(0)
    for chunk in range(chunks):
        digest = digest * np.uint64(33) + landscape.signs[chunk]
    bucket = scramble(digest) % np.uint64(_BUCKETS)

    entry = int(np.int64(landscape.buckets[bucket]))
    differences = np.uint32(0)
    for chunk in range(chunks):
        differences |= landscape.keys[np.uint64(entry * chunks + chunk)] ^ landscape.signs[chunk]
    if differences:
        entry = landscape.newest + 1 if landscape.newest + 1 < landscape.capacity else 0
        landscape.newest = entry
        landscape.buckets[bucket] = entry
        for chunk in range(chunks):
            landscape.keys[np.uint64(entry * chunks + chunk)] = landscape.signs[chunk]
        _compute(landscape, chunks, entry * landscape.field_size)
    landscape.current = entry * landscape.field_size
    landscape.up_to_date = True


@inlined
def _climb(landscape: Record, body: Record) -> int:
    """The move to the highest neighbour on the current landscape, or 0 if none is higher."""
    here = landscape.current + landscape.slots[np.uint64(body.y * landscape.width + body.x)]
    stride = (landscape.rows + 2) * LANES
    best = np.int64(-(1 << 62))
    for move in range(MOVES):
        height = landscape.fields[np.uint64(here + MOVE_X[move] * stride + MOVE_Y[move] * LANES)]
        # Heights order as their bits do, since only one negative value occurs.
        # The low bits give a tie to the earlier move.
        best = max(best, np.int64(np.float32(height).view(np.int32)) * 16 + (15 - move))
    return int(15 - (best & 15))


@inlined
def _read_signs(landscape: Record, cells: Array, attract: np.uint64, repel: np.uint64) -> int:
    whole = cells.size // LANES
    for chunk in range(whole):
        start = chunk * LANES
        landscape.signs[chunk] = (
            members(cells, start, attract) | members(cells, start, repel) << LANES
        )
    if whole * LANES == cells.size:
        return int(whole)
    signs = np.uint64(0)
    for lane in range(cells.size - whole * LANES):
        cell = np.uint64(cells.flat[whole * LANES + lane])
        sign = attract >> cell & np.uint64(1) | (repel >> cell & np.uint64(1)) << np.uint64(LANES)
        signs |= sign << np.uint64(lane)
    landscape.signs[whole] = signs
    return int(whole + 1)


@inlined
def _compute(landscape: Record, chunks: int, start: int) -> None:
    for here in range(0, landscape.field_size, LANES):
        ground = load(landscape.open_ground, here)
        store(landscape.spread, here, ground)
        store(landscape.drive, here, ground - ground)
    drive = min(landscape.strength, CAP)
    spread = SPREAD if drive < CAP else np.float32(0)
    all_signs = 0
    for chunk in range(chunks):
        signs = int(np.int64(landscape.signs[chunk]))
        all_signs |= signs
        while signs:
            bit = lowest_bit(signs)
            signs &= signs - 1
            slot = landscape.slots[np.uint64(chunk * LANES + (bit & (LANES - 1)))]
            attracts = np.float32(bit < LANES)
            landscape.drive[slot] = drive * attracts
            landscape.spread[slot] = spread * attracts
    if all_signs & 0xFFFF:
        settle(landscape)
        publish(landscape, landscape.activity, start)
    else:
        publish(landscape, landscape.drive, start)
