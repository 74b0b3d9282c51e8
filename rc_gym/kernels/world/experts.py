"""Scripted players. Each picks goals, floods the map with distances from them, and walks downhill.

Their arrays are flat, with a rim of traps around the map, so that a neighbour is one addition away.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, inlined, kernel, subroutine
from rc_gym.kernels.world.observing import CARRIED_PLANES, HAND_BITS, OBJECT_BITS, POSITION_PLANE
from rc_gym.kernels.world.rules import (
    HAND_A,
    HAND_B,
    HAND_STONE,
    MOVE_X,
    MOVE_Y,
    MOVES,
    RESOURCE,
    STONE,
    TRAP,
    WATER,
    A,
    B,
    hands_for,
    objects_of,
)

UNREACHED = 2**31 - 1
# What a cell of water adds to a distance: more than any walk.
_SWIM = 1 << 15


@kernel
def choose_actions(
    grids: Array,
    by_raft: bool,
    known_cells: Array,
    known_carried: Array,
    distances: Array,
    queue: Array,
    actions: Array,
) -> None:
    """An action for each grid observation.

    A row's `distances` are kept for as long as its cells and what it carries stay as `known`.
    """
    stride = grids.shape[3] + 2
    for index in range(len(grids)):
        cells, distance = known_cells[index], distances[index]
        here, changed = _read_map(grids[index], cells)
        carried = 0
        for bit in range(HAND_BITS):
            carried |= grids[index, CARRIED_PLANES + bit, 0, 0] << bit
        if changed or carried != known_carried[index]:
            known_carried[index] = carried
            if not (by_raft and _plan_raft(cells, stride, here, carried, distance, queue)):
                _plan_bridge(cells, stride, here, carried, distance, queue)
        actions[index] = _descend(cells, stride, here, carried, distance, by_raft)


@inlined
def _read_map(grid: Array, cells: Array) -> tuple[int, bool]:
    """Bring `cells` up to date. Returns the player's place, and whether any cell changed."""
    _, height, width = grid.shape
    here = changes = 0
    for y in range(height):
        for x in range(width):
            cell = 0
            for bit in range(OBJECT_BITS):
                cell |= grid[bit, y, x] << bit
            place = (y + 1) * (width + 2) + x + 1
            changes |= cell ^ cells[np.uint64(place)]
            cells[np.uint64(place)] = cell
            here |= place * grid[POSITION_PLANE, y, x]
    return here, changes != 0


@inlined
def _plan_raft(
    cells: Array, stride: int, here: int, carried: int, distance: Array, queue: Array
) -> bool:
    """Head for the nearer missing part, or with both for water. False if there is no such way."""
    missing = (A | B) & ~objects_of(carried)
    present = 0
    for place in range(len(cells)):
        present |= cells[place]
    if present & (WATER | missing) != WATER | missing:
        return False
    return _flood(cells, stride, missing if missing else WATER, here, distance, queue) < _SWIM


@inlined
def _plan_bridge(
    cells: Array, stride: int, here: int, carried: int, distance: Array, queue: Array
) -> None:
    """Head for the resource over the least water, or for a stone if water is next and none held."""
    way = _flood(cells, stride, RESOURCE, here, distance, queue)
    if way >= _SWIM and not carried & HAND_STONE:
        _flood(cells, stride, STONE, here, distance, queue)


@subroutine
def _flood(cells: Array, stride: int, goals: int, here: int, distance: Array, queue: Array) -> int:
    """Spread distances from the cells that hold any of `goals`, and return that of `here`.

    Water that the flood touches waits until the land is covered. All of it then starts a new flood
    at the next multiple of `_SWIM`, so the nearest of the best places for a stone lies downhill.
    """
    head = tail = 0
    for place in range(len(cells)):
        distance[place] = 0 if cells[place] & goals else UNREACHED
        queue[tail] = place
        tail += cells[place] & goals != 0
    shore, waiting = _SWIM, len(queue)  # waiting water is kept at the queue's far end
    while head < tail:
        place = queue[np.uint64(head)]
        head += 1
        for move in range(1, MOVES):
            near = np.uint64(place + MOVE_Y[move] * stride + MOVE_X[move])
            if distance[near] != UNREACHED or cells[near] & TRAP:
                continue
            if cells[near] & WATER:
                distance[near] = shore
                waiting -= 1
                queue[np.uint64(waiting)] = near
            else:
                distance[near] = distance[np.uint64(place)] + 1
                queue[np.uint64(tail)] = near
                tail += 1
        if head == tail and distance[here] == UNREACHED:
            shore += _SWIM
            for nth in range(waiting, len(queue)):
                queue[tail] = queue[nth]
                tail += 1
            waiting = len(queue)
    return int(distance[here])


@inlined
def _descend(
    cells: Array, stride: int, here: int, carried: int, distance: Array, by_raft: bool
) -> int:
    best, target = 0, here
    for move in range(1, MOVES):
        near = here + MOVE_Y[move] * stride + MOVE_X[move]
        # Straight moves go first among equals, which spares the eye a zigzag.
        if distance[near] < distance[target] or (
            best and distance[near] == distance[target] and not (MOVE_X[move] and MOVE_Y[move])
        ):
            best, target = move, near
    parts = HAND_A | HAND_B
    if not cells[target] & WATER:
        wanted = HAND_STONE if distance[target] == 0 else 0
        hands = hands_for(cells[target]) & ~carried & (wanted | parts * by_raft)
    elif carried & parts == parts:
        hands = parts
    elif carried & HAND_STONE:
        hands = HAND_STONE
    else:
        return 0
    return int(best + MOVES * hands)
