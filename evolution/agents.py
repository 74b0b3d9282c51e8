"""Agents of every kind, by the name or the path that a user types."""

from collections.abc import Callable
from pathlib import Path

from evolution.animat import Animat
from rc_gym.agent import Agent
from rc_gym.baselines.experts import BridgeExpert, RaftExpert, RandomAgent
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.errors import InputError

NAMED: dict[str, Callable[[], Agent]] = {
    "expert": RaftExpert,
    "bridge-expert": BridgeExpert,
    "random": RandomAgent,
}
DEFAULT_AGENT = "expert"
AGENT_HELP = f"A run's folder, an animat's file, a trained RL folder, or: {', '.join(NAMED)}."

_CHAMPION_FILE = "champion.json"


def load_agent(spec: str | Path) -> Agent:
    """The agent with a name in `NAMED`, or at a path. Write `./random` for a folder so named."""
    if isinstance(spec, str) and spec.lower() in NAMED:
        return NAMED[spec.lower()]()
    path = Path(spec)
    if (path / WEIGHTS_FILE).is_file():
        return TrainedAgent.load(path)
    if path.is_dir():
        path /= _CHAMPION_FILE
        if not path.is_file():
            raise InputError(
                f"{spec}: holds no {_CHAMPION_FILE} of a finished run and no {WEIGHTS_FILE}"
            )
    elif not path.exists():
        raise InputError(f"{spec}: no such file or folder, and not one of {', '.join(NAMED)}")
    animat = Animat.load(path)
    if path.name == _CHAMPION_FILE:
        animat.name = path.resolve().parent.name
    return animat
