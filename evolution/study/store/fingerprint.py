"""The fingerprint of the model as a run's settings use it: world, network and evolution."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from evolution.config import PUBLISHED_STRATEGIES, Config
from evolution.population import Population
from evolution.study.store.run_settings import RUN_FILE, STUDY_FILE, RunSettings
from rc_gym.fingerprints import aimless, digest, world_fingerprint
from rc_gym.kernels.world.senses import INPUTS
from rc_gym.storage.files import Table
from rc_gym.storage.settings import as_stored, check_model

Settings = TypeVar("Settings", bound=RunSettings)

_ANIMATS, _TOURNAMENTS, _INPUT_ROWS = 16, 100, 64

# The first release stored no fingerprint. This is its model's, under settings that use all of it.
_FIRST_RELEASE = "9f0ece83dc030872"
_ALL_OF_IT: tuple[Table, ...] = (
    {"strategy": ",".join(f"{name}:0.2" for name in PUBLISHED_STRATEGIES)},
    {"put_down": "water", "transcription": "discrete", "loss": "sum", "target": "resolved"}
    | {"clip_learned": True, "copy_rate": 0.2, "replacement": "tournament", "passes": 2},
)


def fingerprint(settings: RunSettings) -> str:
    """A digest of a short run under these settings. It is the same for every seed."""
    # A user's rule has a digest of its own. Even shares let each other rule have its turn.
    rules = [name for name in settings.teacher_shares if name != "custom"] or ["best-parent"]
    mixed = len(settings.teacher_shares) > 1 or settings.strategy == "custom"
    strategy = ",".join(f"{name}:{1 / len(rules)}" for name in rules)
    trial = settings.config.replace(
        strategy=strategy if mixed else settings.strategy,
        seed=0,
        population_size=_ANIMATS,
        record_interval=_TOURNAMENTS,
        variety=False,
        season_length=math.ceil(_TOURNAMENTS / len(settings.season_tasks)),
    )
    return _digest_of(trial)


def fingerprinted(folder: Path, settings: Settings) -> Settings:
    """The settings with today's fingerprint. A folder that another model began is refused."""
    today = fingerprint(settings)
    if settings.model:
        check_model(folder, settings.model, today)
    elif (folder / RUN_FILE).exists() or (folder / STUDY_FILE).exists():
        trials = (RunSettings(**as_stored(RunSettings, table)) for table in _ALL_OF_IT)
        check_model(folder, _FIRST_RELEASE, "".join(fingerprint(trial)[:8] for trial in trials))
    return settings.replace(model=today)


@functools.cache
def _digest_of(config: Config) -> str:
    return digest(_trial(config))


def _trial(config: Config) -> Iterator[ArrayLike]:
    yield world_fingerprint(config.task)
    population = Population(config)
    # Play alone would seldom show a slight change to the network.
    inputs = aimless(2, _INPUT_ROWS, INPUTS)
    yield np.stack([population.animat(index).outputs(inputs) for index in range(_ANIMATS)])
    population.run(_TOURNAMENTS)
    yield from (population.genotypes, population.phenotypes, population.fitness, population.steps)
