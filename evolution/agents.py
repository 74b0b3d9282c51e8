"""Agents of every kind, by the name or the path that a user types."""

import re
from collections.abc import Callable
from pathlib import Path

from evolution.animat import Animat
from rc_gym.agent import Agent
from rc_gym.baselines.experts import BridgeExpert, RaftExpert, RandomAgent
from rc_gym.baselines.trained import WEIGHTS_FILE, TrainedAgent
from rc_gym.errors import InputError

SCRIPTED: dict[str, Callable[[], Agent]] = {
    "expert": RaftExpert,
    "bridge-expert": BridgeExpert,
    "random": RandomAgent,
}
SHIPPED = {
    command.parent.name: command.parent
    for command in sorted(Path(__file__).parent.glob("shipped/*/command.txt"))
}
"""The folders of the agents that come with the package. Each has the command that made it."""
DEFAULT_AGENT = "raft" if "raft" in SHIPPED else "ppo"
GREEDY = ":greedy"
CHAMPION_FILE = "champion.json"

_NAMES = ", ".join([*SHIPPED, *SCRIPTED])
AGENT_HELP = (
    f"A run's folder, an animat's file, a trained RL folder, or: {_NAMES}. "
    f"Add {GREEDY} to an RL agent for its likeliest actions."
)


def load_agent(spec: str | Path) -> Agent:
    """The agent with a name in `SCRIPTED` or `SHIPPED`, or at a path.

    Write `./random` for a folder named as a scripted agent is.
    """
    if isinstance(spec, str) and spec.lower() in SCRIPTED:
        return SCRIPTED[spec.lower()]()
    path, greedy = locate(spec), str(spec).endswith(GREEDY)
    if (path / WEIGHTS_FILE).is_file():
        return TrainedAgent.load(path, greedy=greedy)
    if greedy:
        raise InputError(f"{spec}: only a trained RL agent can be made greedy")
    if path.is_dir():
        path /= CHAMPION_FILE
        if not path.is_file():
            raise InputError(
                f"{spec}: holds no {CHAMPION_FILE} of a finished run and no {WEIGHTS_FILE}"
            )
    elif not path.exists():
        raise InputError(f"{spec}: no such file or folder, and not one of {_NAMES}")
    animat = Animat.load(path)
    if path.name == CHAMPION_FILE:
        folder = path.resolve().parent
        # Each condition of a study has a population 0000.
        in_study = re.fullmatch(r"\d{4}", folder.name)
        animat.name = f"{folder.parent.name}-{folder.name}" if in_study else folder.name
    return animat


def locate(spec: str | Path) -> Path:
    """Where an agent is kept. The user's own agent comes before a shipped one of that name."""
    name = str(spec).removesuffix(GREEDY)
    is_own = any(Path(name, file).is_file() for file in (WEIGHTS_FILE, CHAMPION_FILE))
    return Path(name) if is_own or isinstance(spec, Path) else SHIPPED.get(name.lower(), Path(name))
