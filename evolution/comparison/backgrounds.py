"""The backgrounds of our own kinds of agent, and of the folders that hold them."""

import functools
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evolution.agents import CHAMPION_FILE, SCRIPTED, load_agents, locate
from evolution.anatomy import Anatomy
from evolution.animat import Animat
from evolution.config import Config
from evolution.searching import folders as searches
from evolution.study.reading import Run, Study, read_study
from evolution.study.store.fingerprint import fingerprinted
from evolution.study.store.run_settings import (
    RUN_FILE,
    STUDY_FILE,
    RunSettings,
    population_seed,
    strategy_name,
)
from rc_gym.agent import Agent
from rc_gym.background import Background
from rc_gym.baselines.curves import CURVE_FILE, read_curve
from rc_gym.baselines.experts import RandomAgent
from rc_gym.baselines.sb3_agent import SB3Agent
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.baselines.training_settings import ANIMAT_SEAT
from rc_gym.errors import InputError
from rc_gym.task import Task

_SEES = {
    "features": "the flat features",
    "grid": "the whole grid",
    "inputs": "the 10 inputs",
    "view": "a window around it",
}
_ANIMAT_SEES = "the 10 inputs; a landscape of the whole grid moves it"
_CURVE_POINTS = 500
# These make no population another's better or worse.
_INCIDENTAL = {"seed", "variety", "record_interval", "starts", "populations", "first_index"}


def background_of(agent: Agent) -> Background:
    """What an agent declares, and what its kind tells."""
    if isinstance(agent.background, Background):
        background = agent.background
    elif isinstance(agent, TrainedAgent):
        method = f"{agent.settings.algorithm.upper()} in {agent.settings.env}"
        background = Background(method, aids=", ".join(agent.settings.aids) or "none")
    elif isinstance(agent, Animat):
        unusual = (f"{name}={value}" for name, value in agent.anatomy.unusual().items())
        background = Background(", ".join(["an animat", *unusual]))
    elif isinstance(agent, RandomAgent):
        background = Background("chance", aids="none", actions="sampled", sees="nothing")
    elif type(agent) in SCRIPTED.values():
        background = Background("a scripted planner", aids="none", actions="deterministic")
    else:
        background = Background(type(agent).__name__)

    if isinstance(agent, TrainedAgent | SB3Agent):
        background = replace(background, actions=agent.manner)
    elif isinstance(agent, Animat):
        roams = agent.anatomy.stuck == "roam"
        background = replace(background, actions="random when stuck" if roams else "deterministic")
    observation = agent.observation or "features"
    in_seat = agent.env_id == ANIMAT_SEAT and agent.observation in (None, "inputs")
    sees = _ANIMAT_SEES if in_seat or isinstance(agent, Animat) else _SEES.get(observation)
    return replace(background, sees=background.sees or sees or observation)


class AgentReader:
    """Loads what users name, with the background that each one's folder gives."""

    def __init__(self) -> None:
        self._study = functools.cache(read_study)

    def read(self, spec: str | Path) -> list[Agent]:
        folder = locate(spec)
        if isinstance(spec, str) and spec.lower() in SCRIPTED:
            return load_agents(spec)
        if (folder / STUDY_FILE).is_file():
            if champions := list(_champions(self._study(folder.resolve()))):
                return champions
            raise InputError(f"{spec}: none of its populations is finished")
        agents, place = load_agents(spec), folder.resolve()
        if folder.is_dir() and (place.parent.parent / STUDY_FILE).is_file():
            study = self._study(place.parent.parent)
            for run in (run for run in study.runs if run.folder == place):
                agents[0].background = _in_study(run, study)
                return agents
        for files, describe in FOLDER_KINDS.items():
            if all((folder / file).is_file() for file in files):
                agents[0].background = describe(agents[0], folder)
                break
        return agents


def _trained(agent: Any, folder: Path) -> Background:
    settings, curve = agent.settings, pd.DataFrame(read_curve(folder))
    learning = settings.model_dump_json(exclude={"seed", "record_interval", "record_courses"})
    return replace(
        background_of(agent),
        seed=settings.seed,
        curve=curve,
        pool=settings.algorithm,
        # A run that is still under way is no peer of a finished one.
        settings=(learning, curve["steps"].max()),
    )


def _evolved_alone(_: Agent, folder: Path) -> Background:
    (run,) = read_study(folder).runs
    settings = run.settings()
    if not settings.model:  # the first release's runs are peers of today's, if the model is its own
        with suppress(InputError):
            settings = fingerprinted(folder, settings)
    return _evolved(run, settings, settings.seed, strategy_name(settings.strategy))


def _searched(_: Agent, folder: Path) -> Background:
    settings, curve = searches.read_settings(folder), searches.read_curve(folder)
    shown = {"patience", *Anatomy.model_fields}
    unusual = [f"{name}={value}" for name, value in settings.unusual().items() if name in shown]
    return Background(
        ", ".join([settings.summary, *unusual]),
        settings.seed,
        settings.aids,
        curve,
        pool=settings.method,
        settings=(settings.model, int(curve["genomes"][-1])),
    )


FOLDER_KINDS: dict[tuple[str, ...], Callable[[Agent, Path], Background]] = {
    (WEIGHTS_FILE, CURVE_FILE): _trained,
    (CHAMPION_FILE, RUN_FILE): _evolved_alone,
    (CHAMPION_FILE, searches.SETTINGS_FILE, searches.CURVE_FILE): _searched,
}
"""By the files that mark a kind of folder, how to read the background of its agent."""


def _champions(study: Study) -> Iterator[Agent]:
    kept = [run for run in study.runs if (run.folder / CHAMPION_FILE).is_file()]
    for run in kept:
        animat = Animat.load(run.folder / CHAMPION_FILE)
        animat.name, background = run.condition, _in_study(run, study)
        count = sum(other.condition == run.condition for other in kept)
        if count < (finished := study.finished[run.condition]):
            # Whoever kept only some may have kept the best.
            note = f"; the champions that were kept, {count} of {finished}"
            background = replace(background, method=background.method + note)
        animat.background = background
        yield animat


def _in_study(run: Run, study: Study) -> Background:
    condition = study.conditions[run.condition]
    assert condition is not None
    seed = population_seed(condition.seed, run.condition, run.index)
    return _evolved(run, condition, seed, run.condition)


def _evolved(run: Run, settings: RunSettings, seed: int, pool: str) -> Background:
    # The champion is as old as its summary. An extension that is under way has gone further.
    tournaments = run.tournaments or settings.tournaments
    alike = settings.model_dump(mode="json", exclude=_INCIDENTAL) | {"tournaments": tournaments}
    shown = Config.model_fields.keys() - Task.model_fields.keys() - _INCIDENTAL - {"strategy"}
    unusual = [f"{name}={value}" for name, value in settings.unusual().items() if name in shown]
    own_code = [
        f"its own {name.removesuffix('_digest').replace('_', ' ')}"
        for name, digest in alike.items()
        if name.endswith("_digest") and digest
    ]
    return Background(
        ", ".join(["evolution", settings.strategy, *unusual, *own_code]),
        seed,
        aids="a saved population" if settings.starts else "none",
        curve=_population_curve(run, tournaments),
        pool=pool,
        settings=json.dumps(alike, sort_keys=True),
    )


def _population_curve(run: Run, tournaments: int) -> pd.DataFrame | None:
    """The population's mean fitness, which is its maps completed on fresh courses."""
    if not (run.folder / "history.csv").is_file():
        return None
    history = run.history(["tournament", "steps", "mean_fitness"])
    history = history[history["tournament"] <= tournaments]
    if history.empty:
        return None
    # Curves are drawn on a log axis, so later points each stand for more records.
    bins = np.log1p(np.arange(len(history))) / np.log1p(len(history)) * _CURVE_POINTS
    binned = history.groupby(bins.astype(int)).agg(
        tournament=("tournament", "last"),
        steps=("steps", "last"),
        maps_completed=("mean_fitness", "mean"),
    )
    if not (run.folder / "timings.csv").is_file():
        return binned
    timings = run.timings()
    known = np.r_[0, timings["tournament"]], np.r_[0, timings["cpu_seconds"]]
    return binned.assign(cpu_seconds=np.interp(binned["tournament"], *known))
