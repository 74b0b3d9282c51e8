"""Who is compared: agents with their backgrounds, pooled where only the seed differs."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from evolution.agents import CHAMPION_FILE, GREEDY, SCRIPTED, load_agent, locate
from evolution.animat import Animat
from evolution.study.reading import Run, read_study
from evolution.study.store.run_settings import RUN_FILE, STUDY_FILE, strategy_name
from rc_gym.agent import Agent
from rc_gym.baselines.curves import CURVE_FILE, read_curve
from rc_gym.baselines.experts import RandomAgent
from rc_gym.baselines.trained import TrainedAgent
from rc_gym.baselines.training_settings import ANIMAT_SEAT
from rc_gym.errors import InputError

_SEES = {"features": "the flat features", "grid": "the whole grid", "inputs": "the 10 inputs"}
_ANIMAT_SEES = "the 10 inputs; a landscape of the whole grid moves it"
_CURVE_POINTS = 500
_SEED_IN_NAME = re.compile(rf"[-_. ]*(seed[-_=]?)?\d+(?=({GREEDY})?$)")


@dataclass(frozen=True)
class Background:
    """What a reader must know of an agent to judge a comparison."""

    method: str
    sees: str
    actions: str
    aids: str = "none"


@dataclass(frozen=True, eq=False)
class Contender:
    agent: Agent
    background: Background
    recipe: Hashable
    """Equal for agents that were made alike but for the seed."""
    seed: int = 0
    curve: pd.DataFrame | None = None
    """`maps_completed` against the `steps` and `cpu_seconds` that learning had taken."""
    pool_name: str = ""
    """What to call its pool, if the agents' names share no stem."""


def pools_of(specs: Sequence[str | Path | Agent]) -> dict[str, list[Contender]]:
    """The contenders by the name of their pool. One that is given twice counts once."""
    if not specs:
        raise InputError("name at least one agent to compare")
    by_recipe: dict[Hashable, dict[int, Contender]] = {}
    for spec in specs:
        for contender in _contenders(spec):
            by_recipe.setdefault(contender.recipe, {}).setdefault(contender.seed, contender)
    pools: dict[str, list[Contender]] = {}
    for by_seed in by_recipe.values():
        pool = list(by_seed.values())
        name = stem = _name_of(pool)
        copies = 1
        while name in pools:
            name = f"{stem} ({(copies := copies + 1)})"
        pools[name] = pool
    return pools


def _name_of(pool: list[Contender]) -> str:
    names = [contender.agent.name for contender in pool]
    name = names[0]
    if len(set(names)) > 1:
        stems = {_SEED_IN_NAME.sub("", name) for name in names}
        name = (len(stems) == 1 and stems.pop()) or pool[0].pool_name
    # A name is also a cell of a spreadsheet, where a leading sign would start a formula.
    return re.sub(r"^\W+|[^\w .,:+=()-]", "", name) or "agent"


def _contenders(spec: str | Path | Agent) -> Iterator[Contender]:
    if isinstance(spec, Agent):
        yield _without_history(spec)
    elif spec in SCRIPTED:
        yield replace(_without_history(load_agent(spec)), recipe=spec)
    elif ((folder := locate(spec)) / STUDY_FILE).is_file():
        finished = [run for run in read_study(folder).runs if run.finished]
        if not finished:
            raise InputError(f"{spec}: none of its populations is finished")
        yield from (_evolved(run, run.condition) for run in finished)
    else:
        agent = load_agent(spec)
        if isinstance(agent, TrainedAgent) and (folder / CURVE_FILE).is_file():
            yield _trained(agent, folder)
        elif (folder / RUN_FILE).is_file():
            yield _evolved(Run("", 0, folder, finished=True), agent.name)
        else:
            yield replace(_without_history(agent), recipe=(folder.resolve(), agent.name))


def _without_history(agent: Agent) -> Contender:
    in_seat = agent.env_id == ANIMAT_SEAT and agent.observation in (None, "inputs")
    sees = _ANIMAT_SEES if in_seat else _SEES[agent.observation or "features"]
    if isinstance(agent, TrainedAgent):
        method = f"{agent.settings.algorithm.upper()} in {agent.settings.env}"
        background = Background(
            method, sees, agent.manner, ", ".join(agent.settings.aids) or "none"
        )
    elif isinstance(agent, Animat):
        background = Background("an animat", _ANIMAT_SEES, "deterministic", "unknown")
    elif isinstance(agent, RandomAgent):
        background = Background("chance", "nothing", "sampled")
    elif type(agent) in SCRIPTED.values():
        background = Background("a scripted planner", sees, "deterministic")
    else:
        background = Background(type(agent).__name__, sees, "unknown", "unknown")
    return Contender(agent, background, recipe=id(agent))


def _trained(agent: TrainedAgent, folder: Path) -> Contender:
    settings, curve = agent.settings, pd.DataFrame(read_curve(folder))
    learning = settings.model_dump_json(exclude={"seed", "record_interval", "record_courses"})
    return replace(
        _without_history(agent),
        # A run that is still under way is no peer of a finished one.
        recipe=(learning, agent.greedy, curve["steps"].max()),
        seed=settings.seed,
        curve=curve,
        pool_name=settings.algorithm,
    )


def _evolved(run: Run, name: str) -> Contender:
    settings, animat = run.settings(), Animat.load(run.folder / CHAMPION_FILE)
    animat.name = name
    aids = "a saved population" if settings.starts else "none"
    return Contender(
        animat,
        Background(f"evolution, {settings.strategy}", _ANIMAT_SEES, "deterministic", aids),
        recipe=settings.model_dump_json(exclude={"seed", "starts", "variety", "record_interval"}),
        seed=settings.seed,
        curve=_population_curve(run) if (run.folder / "history.csv").is_file() else None,
        pool_name=strategy_name(settings.strategy),
    )


def _population_curve(run: Run) -> pd.DataFrame | None:
    """The population's mean fitness, which is its maps completed on fresh courses."""
    history = run.history(["tournament", "steps", "mean_fitness"])
    if history.empty:
        return None
    # Curves are drawn on a log axis, so later points each stand for more records.
    bins = np.log1p(np.arange(len(history))) / np.log1p(len(history)) * _CURVE_POINTS
    binned = history.groupby(bins.astype(int)).agg(
        tournament=("tournament", "last"),
        steps=("steps", "last"),
        maps_completed=("mean_fitness", "mean"),
    )
    timings = run.timings()
    known = np.r_[0, timings["tournament"]], np.r_[0, timings["cpu_seconds"]]
    return binned.assign(cpu_seconds=np.interp(binned["tournament"], *known))
