"""The fingerprint of what a learner meets: the world, its observations and its rewards."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from rc_gym.baselines.learners import make_env
from rc_gym.baselines.training_settings import ANIMAT_SEAT, DIRECT_SEAT, SETTINGS_FILE, Training
from rc_gym.fingerprints import aimless, digest, world_fingerprint
from rc_gym.storage.settings import as_stored, check_model

_ENVS, _STEPS = 8, 60

# The first release stored no fingerprint. These are its own, under settings that use every reward.
_FIRST_RELEASE = {DIRECT_SEAT: "910c4b68a5b99c68", ANIMAT_SEAT: "6e26f7eedeafaf3f"}
_EVERY_REWARD = {"reward": "progress", "input_novelty": 1, "position_novelty": 1}


def fingerprint(settings: Training) -> str:
    """A digest of aimless play in the env of these settings. It is the same for every seed."""
    return digest(_trial(settings))


def fingerprinted(folder: Path, settings: Training) -> Training:
    """The settings with today's fingerprint. A folder that another model began is refused."""
    today = fingerprint(settings)
    if settings.model:
        check_model(folder, settings.model, today)
    elif (folder / SETTINGS_FILE).exists():
        trial = Training(**as_stored(Training, _EVERY_REWARD | {"env": settings.seat}))
        check_model(folder, _FIRST_RELEASE[settings.seat], fingerprint(trial))
    return settings.replace(model=today)


def _trial(settings: Training) -> Iterator[ArrayLike]:
    yield world_fingerprint(settings.task)
    # A curriculum draws from NumPy's generators, which may change from one release to the next.
    envs = make_env(settings.replace(n_envs=_ENVS, curriculum=False))
    envs.seed(0)
    yield envs.reset()
    space: Any = envs.action_space
    for actions in aimless(space.nvec if space.shape else space.n, _STEPS, _ENVS, *space.shape):
        observations: Any
        observations, rewards, dones, _ = envs.step(actions)
        yield from (observations, rewards, dones)
