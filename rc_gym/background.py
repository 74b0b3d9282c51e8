"""How an agent came to be, as far as a comparison must know."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Background:
    """What `compare` says of an agent. Agents that differ only in `seed` and `curve` are pooled.

    Args:
        method: How it was made, such as "recurrent PPO".
        seed: The seed of the run that made it. An agent with none is pooled with no other.
        aids: What helped it beyond the task's own reward, such as "a curriculum", or "none".
        curve: Its learning curve, with the columns `steps`, `maps_completed` and, if you have it,
            `cpu_seconds`: a CSV file, or anything that `pandas.DataFrame` takes. The last row
            gives its cost.
        actions: How it picks its actions, such as "sampled" or "greedy".
        sees: What it sees, if its `observation` does not say it all.
        pool: What to call its pool if the agents' names share no stem, in place of the method.
        settings: Anything else that must be equal throughout a pool. It is not shown.
    """

    method: str
    seed: int | None = None
    aids: str = "unknown"
    curve: Any = None
    actions: str = "unknown"
    sees: str = ""
    pool: str = ""
    settings: Hashable = None
