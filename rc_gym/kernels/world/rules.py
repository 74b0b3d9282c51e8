"""A step of the task. Every env, every agent and evolution go through these rules.

The world is `cells`, a `uint8` array of bit masks indexed `[y, x]`, and a `BODY` record.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, Record, inlined

MAX_SIDE = 128

GRASS, RESOURCE, STONE, WATER, TRAP, A, B = 0, 1, 2, 4, 8, 16, 32
KINDS = 64
assert 2 * B == KINDS <= 64, "a set of kinds of cell is a uint64, so there are at most six objects"
RAFT = WATER | A | B
BRIDGE = WATER | STONE

# What is carried, and what the hands do, are three bits: stone, A, B.
HAND_STONE, HAND_A, HAND_B = 1, 2, 4
HANDS = 8

# Move 0 stays. The others are in the order in which an animat scans its neighbours.
MOVES = 9
MOVE_X = np.array([0, -1, -1, -1, 0, 0, 1, 1, 1])
MOVE_Y = np.array([0, -1, 0, 1, -1, 1, -1, 0, 1])

PLAYING, WON_RESOURCE, WON_RAFT, LOST_TRAP, LOST_WATER, LOST_TIMEOUT = range(6)
OUTCOMES = ("playing", "resource", "raft", "trap", "water", "timeout")

BODY = np.dtype([(name, np.int64) for name in ("x", "y", "carried", "steps")], align=True)
TASK = np.dtype(
    [
        ("traps", np.int64),
        ("stones", np.int64),
        ("stones_per_width", np.int64),
        ("steps", np.int64),
        ("raft_parts", np.bool_),
        ("put_down_anywhere", np.bool_),
        ("map_count", np.uint8),
        ("river_column", np.uint8),
        ("river_step", np.uint8),
    ],
    align=True,
)


@inlined
def is_won(outcome: int) -> bool:
    return WON_RESOURCE <= outcome <= WON_RAFT


@inlined
def objects_of(hands: int) -> int:
    """Three hand bits as the bit mask of a cell."""
    return (hands & HAND_STONE) << 1 | (hands & (HAND_A | HAND_B)) << 3


@inlined
def hands_for(cell: int) -> int:
    """The objects in a cell that can be carried, as three hand bits."""
    return (cell & STONE) >> 1 | (cell & (A | B)) >> 3


@inlined
def place(body: Record, x: int, y: int) -> None:
    """Start a map."""
    body.x = x
    body.y = y
    body.carried = 0
    body.steps = 0


@inlined
def enter(cells: Array, body: Record, move: int) -> int:
    """The first half of a step: move, and meet the resource or a trap. Returns the outcome."""
    x = body.x + MOVE_X[move]
    y = body.y + MOVE_Y[move]
    if 0 <= x < cells.shape[1] and 0 <= y < cells.shape[0]:
        body.x = x
        body.y = y
    body.steps += 1
    cell = cell_under(cells, body)
    if cell & RESOURCE:
        return WON_RESOURCE
    if cell & TRAP:
        return LOST_TRAP
    return PLAYING


@inlined
def use_hands(cells: Array, body: Record, task: Record, hands: int) -> int:
    """The second half of a step: the hands, the water and the clock. Returns the outcome.

    Each bit of `hands` picks its object up or puts it down, whichever is possible.
    """
    cell = cell_under(cells, body)
    lying = hands_for(cell)
    possible = lying & ~body.carried
    if task.put_down_anywhere or cell & WATER:
        possible |= body.carried & ~lying
    body.carried ^= hands & possible
    cell ^= objects_of(hands & possible)

    if cell & RAFT != RAFT and cell & BRIDGE == BRIDGE:
        cell ^= BRIDGE
    cells[np.uint64(body.y), np.uint64(body.x)] = cell
    if cell & WATER:
        return WON_RAFT if cell & RAFT == RAFT else LOST_WATER
    return LOST_TIMEOUT if body.steps >= task.steps else PLAYING


@inlined
def cell_under(cells: Array, body: Record) -> int:
    # Unsigned indices spare Numba's test for negative ones.
    return int(np.int64(cells[np.uint64(body.y), np.uint64(body.x)]))


@inlined
def is_inside(cells: Array, x: int, y: int) -> bool:
    return bool(
        np.uint64(x) < np.uint64(cells.shape[1]) and np.uint64(y) < np.uint64(cells.shape[0])
    )
