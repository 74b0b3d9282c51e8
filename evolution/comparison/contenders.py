"""Who is compared: agents with their backgrounds, pooled where only the seed differs."""

import csv
import os
import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from evolution.agents import GREEDY, locate
from evolution.comparison.backgrounds import AgentReader, background_of
from rc_gym.agent import Agent, checked_agent
from rc_gym.background import Background
from rc_gym.errors import InputError

_SEED_IN_NAME = re.compile(rf"[-_. ]*(seed[-_=]?)?\d+(?=({GREEDY})?$)")
_CURVE_COLUMNS = ["steps", "maps_completed", "cpu_seconds"]


@dataclass(frozen=True, eq=False)
class Contender:
    agent: Agent
    background: Background
    curve: pd.DataFrame | None
    """`maps_completed` against the `steps` and `cpu_seconds` that learning had taken."""

    @property
    def seed(self) -> int:
        return self.background.seed or 0


def pools_of(specs: Sequence[str | Path | Agent]) -> dict[str, list[Contender]]:
    """The contenders by the name of their pool. One that is given twice counts once."""
    by_recipe: dict[Hashable, dict[int, Contender]] = {}
    for agent in _distinct_agents(specs):
        background = background_of(agent)
        new = Contender(agent, background, _checked_curve(agent.name, background.curve))
        old = by_recipe.setdefault(_recipe(new), {}).setdefault(new.seed, new)
        # With equal settings too, it is a copy of the same run.
        if old is not new and background.settings is None:
            raise InputError(
                f"{old.agent.name} and {agent.name} have one method and the same seed, {new.seed};"
                " give each run its own seed, or each method its own name"
            )
    if not by_recipe:
        raise InputError("name at least one agent to compare")
    pools: dict[str, list[Contender]] = {}
    for by_seed in by_recipe.values():
        pool = list(by_seed.values())
        name = stem = _name_of(pool)
        copies = 1
        while name in pools:
            name = f"{stem} ({(copies := copies + 1)})"
        pools[name] = pool
    return pools


def _distinct_agents(specs: Sequence[str | Path | Agent]) -> Iterator[Agent]:
    reader, seen = AgentReader(), set[Hashable]()
    for spec in [specs] if isinstance(specs, str | Path | Agent) else list(specs):
        named = isinstance(spec, str | Path)
        agents = reader.read(spec) if isinstance(spec, str | Path) else [checked_agent(spec)]
        source = (locate(str(spec)).resolve(), agents[0].name) if named else id(spec)
        if source not in seen:
            seen.add(source)
            yield from agents


def _recipe(contender: Contender) -> Hashable:
    """Equal for agents that were made alike but for the seed."""
    agent, told = contender.agent, contender.background
    if told.seed is None:
        return contender
    words = told.method, told.aids, told.actions, told.sees, told.pool, told.settings
    return repr((words, agent.env_id, agent.task.task_settings()))


def _name_of(pool: list[Contender]) -> str:
    names, background = [str(contender.agent.name) for contender in pool], pool[0].background
    name = names[0]
    if len(set(names)) > 1:
        stems = {_SEED_IN_NAME.sub("", name) for name in names}
        name = (len(stems) == 1 and stems.pop()) or background.pool or background.method
    # A name is also a cell of a spreadsheet, where a leading sign would start a formula.
    kept = (c for c in name if unicodedata.category(c)[0] in "LMN" or c in " _.,:+=()-")
    return re.sub(r"^\W+", "", "".join(kept)) or "agent"


def _checked_curve(name: str, given: object) -> pd.DataFrame | None:
    if given is None:
        return None
    try:
        if isinstance(given, str | os.PathLike):
            name = str(given)
            curve = pd.read_csv(given, sep=None, engine="python", encoding="utf-8-sig")
        else:
            curve = pd.DataFrame(given)  # type: ignore[call-overload]
        curve = curve.rename(columns=lambda column: str(column).strip().lower())
        curve = curve.reindex(columns=_CURVE_COLUMNS).dropna(how="all").astype(float)
    except (TypeError, ValueError, csv.Error):
        curve = pd.DataFrame()
    if curve.empty or not np.isfinite(curve[_CURVE_COLUMNS[:2]].to_numpy()).all():
        raise InputError(
            f"{name}: a learning curve needs numbers in the columns steps and maps_completed"
        )
    return curve.sort_values("steps", kind="stable")
