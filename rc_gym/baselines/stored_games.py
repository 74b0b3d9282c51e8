"""Games in a checkpoint."""

from rc_gym.envs.games import Games
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.games import OWN_MAPS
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
    try:
        games.set_state(games.get_state())  # which checks it
    except InputError:
        raise InputError("damaged, since its games hold impossible values") from None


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
