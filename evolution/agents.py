"""Agents of every kind, by the name or the path that a user types."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from evolution.agent_files import agents_in_file, file_named_by
from evolution.animat import Animat
from rc_gym.agent import Agent
from rc_gym.baselines.experts import BridgeExpert, RaftExpert, RandomAgent
from rc_gym.baselines.sb3_agent import SB3Agent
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
GREEDY, GENOTYPE = ":greedy", ":genotype"
CHAMPION_FILE = "champion.json"

_NAMES = ", ".join([*SHIPPED, *SCRIPTED])
AGENT_HELP = (
    f"A run's folder, an animat's file, a trained RL folder, your own as file.py:Name, "
    f"or: {_NAMES}. "
    f"Add {GREEDY} to an RL agent for its likeliest actions, "
    f"or {GENOTYPE} to a run for its champion's genes alone."
)


def load_agent(spec: str | Path) -> Agent:
    """The agent that a name or a path stands for.

    Args:
        spec: A scripted or shipped agent's name, a run's folder, an animat's file, a trained RL
            folder, or `file.py:Name`, which runs that file. Add `:greedy` to an RL agent for its
            likeliest actions, or `:genotype` to a run for the animat that its champion's genes
            alone would make. Write `./random` for a folder named as a scripted agent is.
    """
    agents = load_agents(spec)
    if len(agents) > 1:
        raise InputError(f"{spec}: gives {len(agents)} agents, and only compare takes so many")
    return agents[0]


def load_agents(spec: str | Path) -> list[Agent]:
    """As `load_agent`, but `file.py:Name` may give several."""
    if not (file := file_named_by(spec)):
        return [_load_stored(spec)]
    agents = agents_in_file(spec)
    if str(spec).endswith(GREEDY) and not str(spec).endswith(file.name + GREEDY):
        for agent in agents:
            if not isinstance(agent, TrainedAgent | SB3Agent):
                raise InputError(f"{spec}: only a trained RL agent can be made greedy")
            agent.greedy, agent.name = True, agent.name.removesuffix(GREEDY) + GREEDY
    return agents


def _load_stored(spec: str | Path) -> Agent:
    if isinstance(spec, str) and spec.lower() in SCRIPTED:
        return SCRIPTED[spec.lower()]()
    if str(spec).lower().endswith(GENOTYPE):
        return _genotype_of(str(spec)[: -len(GENOTYPE)])
    path, greedy = locate(spec), str(spec).endswith(GREEDY)
    if (path / WEIGHTS_FILE).is_file():
        return TrainedAgent.load(path, greedy=greedy)
    if _is_a_saved_model(path):
        raise InputError(
            f"{path}: loading a saved model can run code, so load it in a file of your own,"
            " as in agent = rc_gym.SB3Agent(PPO.load(path)), and name that as file.py:agent"
        )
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
    elif path.suffix.lower() == ".npz":
        raise InputError(f"{spec}: holds arrays, not an agent; name the folder of its run")
    animat = Animat.load(path)
    if path.name == CHAMPION_FILE:
        folder = path.resolve().parent
        # Each condition of a study has a population 0000.
        in_study = re.fullmatch(r"\d{4}", folder.name)
        animat.name = f"{folder.parent.name}-{folder.name}" if in_study else folder.name
    return animat


def _genotype_of(run: str) -> Animat:
    from evolution.study.store.saved import CHECKPOINT_FILE, read_saved

    champion, path = _load_stored(run), locate(run)
    checkpoint = (path.parent if path.is_file() else path) / CHECKPOINT_FILE
    if not isinstance(champion, Animat) or not checkpoint.is_file():
        raise InputError(f"{run}: has no genotype, which only a run's {CHECKPOINT_FILE} keeps")
    _, state = read_saved(checkpoint)
    for genes, weights in zip(state["genotypes"], state["phenotypes"], strict=False):
        if weights.tolist() == champion.weights.tolist():
            animat = Animat(genes, task=champion.task, **champion.anatomy.anatomy_settings())
            animat.name = champion.name + GENOTYPE
            return animat
    raise InputError(f"{run}: the run has gone on since this animat lived; finish it first")


def _is_a_saved_model(path: Path) -> bool:
    if not path.exists():
        return Path(f"{path}.zip").is_file()  # SB3 adds that to the name which it is given
    if not path.is_file() or path.suffix.lower() == ".npz":
        return False
    return path.suffix.lower() in (".zip", ".pt", ".pth", ".pkl") or zipfile.is_zipfile(path)


def locate(spec: str | Path) -> Path:
    """Where an agent is kept. The user's own agent comes before a shipped one of that name."""
    name = str(spec).removesuffix(GREEDY)
    is_own = any(Path(name, file).is_file() for file in (WEIGHTS_FILE, CHAMPION_FILE))
    return Path(name) if is_own or isinstance(spec, Path) else SHIPPED.get(name.lower(), Path(name))
