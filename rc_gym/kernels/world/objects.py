"""A list of the cells that are not grass, so that finding the nearest needs no scan of the grid.

An entry is an `int32`: the cell's bit mask, then `y`, then `x`, a byte each. Zeros follow the last.
"""

import numpy as np

from rc_gym.kernels.jit.compiling import Array, inlined
from rc_gym.kernels.world.rules import GRASS, RESOURCE, STONE, TRAP, WATER, A, B

# The list is searched in whole blocks, which compile to vector instructions.
BLOCK = 32
NOWHERE = np.int32(1 << 30)


@inlined
def list_objects(objects: Array, old_count: int, cells: Array) -> int:
    """Fill the list anew. Returns its length."""
    count = np.uint64(0)
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            objects[count] = cells[y, x] << 16 | y << 8 | x
            count += np.uint64(cells[y, x] != GRASS)
    for index in range(np.int64(count), max(old_count, int(np.int64(count))) + 1):
        objects[index] = 0
    return int(np.int64(count))


@inlined
def relist(objects: Array, count: int, x: int, y: int, cell: int) -> int:
    """Note that a cell has changed. Returns the list's new length."""
    place = y << 8 | x
    found = count
    for index in range(count):
        found = min(found, index if objects[index] & 0xFFFF == place else count)
    if cell != GRASS:
        objects[found] = cell << 16 | place
        return max(count, found + 1)
    objects[found] = objects[count - 1]
    objects[count - 1] = 0
    return count - 1


@inlined
def nearest(objects: Array, count: int, x: int, y: int) -> tuple[np.int32, ...]:
    """For each kind of object, in the order of their bits, a find or `NOWHERE`.

    Nearest is by moves, then by `|dx| + |dy|`, then topmost, then leftmost.
    """
    resource = stone = water = trap = a = b = NOWHERE
    for index in range((count + BLOCK - 1) & -BLOCK):
        entry = objects[index]
        across = _apart(entry & 0xFF, x)
        down = _apart(entry >> 8 & 0xFF, y)
        find = max(across, down) << 23 | (across + down) << 15 | entry & 0x7FFF
        resource = min(resource, _unless_absent(find, entry, RESOURCE))
        stone = min(stone, _unless_absent(find, entry, STONE))
        water = min(water, _unless_absent(find, entry, WATER))
        trap = min(trap, _unless_absent(find, entry, TRAP))
        a = min(a, _unless_absent(find, entry, A))
        b = min(b, _unless_absent(find, entry, B))
    return resource, stone, water, trap, a, b


@inlined
def place_of(find: np.int32) -> tuple[int, int]:
    return int(find & 0xFF), int(find >> 8 & 0x7F)


@inlined
def moves_to(find: np.int32) -> int:
    return int(find >> 23)


@inlined
def _apart(one: int, other: int) -> np.int32:
    return abs(np.int32(np.int32(one) - np.int32(other)))


@inlined
def _unless_absent(find: int, entry: int, kind: int) -> np.int32:
    """The find, or more than `NOWHERE` if the entry lacks `kind`. A branch would not vectorise."""
    return np.int32(find | (~entry & kind << 16) * (NOWHERE // (kind << 16)))
