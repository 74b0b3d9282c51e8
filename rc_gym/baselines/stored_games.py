"""Games in a checkpoint. Kernels check no bounds, so whatever they index with is checked here."""

import numpy as np

from rc_gym.envs.games import Games
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.games import IN_PLAY, OWN_MAPS, PLAN_BASE
from rc_gym.kernels.world.rules import HANDS, KINDS, OUTCOMES
from rc_gym.kernels.world.senses import SITUATIONS
from rc_gym.storage.archives import Arrays


def arrays_of(games: Games) -> Arrays:
    arrays = games.records, games.boards, games.objects, games.trails
    return {f"games.{nth}": array for nth, array in enumerate(arrays)}


def restore_games(games: Games, saved: Arrays) -> None:
    """Give new games a saved state. A field that came after it was saved keeps its value."""
    task, own_maps = games.records["task"].copy(), games.boards[:, OWN_MAPS:].copy()
    for name, array in arrays_of(games).items():
        fill(array, saved.get(name), name)
    if (games.records["task"] != task).any() or (games.boards[:, OWN_MAPS:] != own_maps).any():
        raise InputError("its games are of another task than the run's settings")
    if not _is_possible(games):
        raise InputError("damaged, since its games hold impossible values")


def fill(target: Array, found: Array | None, name: str) -> None:
    """Copy a saved array into one of its shape and type. Records are copied field by field."""
    if found is not None and found.shape == target.shape:
        if target.dtype.names and found.dtype.names:
            for field in set(target.dtype.names) & set(found.dtype.names):
                fill(target[field], found[field], f"{name}.{field}")
            return
        if found.dtype == target.dtype:
            target[...] = found
            return
    raise InputError(f"{name} does not fit the run's settings")


def _is_possible(games: Games) -> bool:
    records, (height, width) = games.records, games.shape
    maps, steps = games.task.map_count, games.task.steps
    bounds = [
        (records["body"]["steps"], steps + (records["over"] | records["hands_next"])),
        (records["outcome"], len(OUTCOMES)),
        (records["map"], maps + 1),
        (records["situation"], SITUATIONS),
        (records["last"]["steps"], steps + 1),
        (games.boards[:, :OWN_MAPS], KINDS),
    ]
    for body in records["body"], records["last"]:
        bounds += [(body["x"], width), (body["y"], height), (body["carried"], HANDS)]
    plans = np.unique([records["plan"], records["plan_left"]]).tolist()
    allowed = set(map(str, range(1, maps + 1)))
    return (
        all(((values >= 0) & (values < bound)).all() for values, bound in bounds)
        and all(set(np.base_repr(plan, PLAN_BASE)) <= allowed for plan in plans)
        and all(map(_lists, games.objects, records["object_count"], games.boards[:, IN_PLAY]))
    )


def _lists(objects: Array, count: int, cells: Array) -> bool:
    """Whether a list of objects is that of the cells."""
    y, x = cells.nonzero()
    listed = cells[y, x].astype(np.int64) << 16 | y << 8 | x
    same = count == len(listed) and np.array_equal(np.sort(objects[:count]), np.sort(listed))
    return same and not objects[count:].any()
