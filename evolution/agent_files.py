"""The user's own agents, named as `file.py:Name`. Naming one runs its file."""

import re
import sys
import traceback
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from rc_gym.agent import Agent
from rc_gym.errors import InputError

_SPEC = re.compile(r"(?P<file>.+\.py)(:(?P<name>[^:/\\]*)(:greedy)?)?", re.IGNORECASE)


def file_named_by(spec: object) -> Path | None:
    """The Python file in `file.py:Name`, or None if something else is named."""
    named = _SPEC.fullmatch(str(spec))
    return Path(named["file"]) if named and not Path(str(spec)).is_dir() else None


def agents_in_file(spec: str | Path) -> list[Agent]:
    """What `Name` is or, called with no arguments, makes: an agent or a list of them."""
    named = _SPEC.fullmatch(str(spec))
    assert named
    file, name = Path(named["file"]), named["name"]
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    if not name:
        raise InputError(f"{file}: name the agent in it, as in {file}:Name")
    with blaming_own_code([spec]):
        module = _run(file.resolve())
        if not hasattr(module, name):
            raise InputError(f"{file}: defines no {name!r}")
        made = getattr(module, name)
        if callable(made) and not isinstance(made, Agent):
            try:
                made = made()
            except TypeError as error:
                if error.__traceback__ and error.__traceback__.tb_next:
                    raise
                raise InputError(f"{spec}: cannot be made with no arguments: {error}") from None
    agents = list(made) if isinstance(made, list | tuple) and made else [made]
    for agent in agents:
        if not isinstance(agent, Agent):
            raise InputError(
                f"{spec}: gives a {type(agent).__name__}, not an Agent; subclass rc_gym.Agent,"
                " or put an SB3 model in rc_gym.SB3Agent"
            )
        if agent.name == Agent.name:
            agent.name = name
    return agents


def _run(file: Path) -> ModuleType:
    # Last on the path, its neighbours can be imported and yet hide nothing.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = ModuleType(f"agent_file_{zlib.crc32(bytes(file)):x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for its classes
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


@contextmanager
def blaming_own_code(specs: Iterable[object]) -> Iterator[None]:
    """Turn an error that passed through one of these agents' files into a line that says where."""
    files = {str(file.resolve()): file for file in map(file_named_by, specs) if file}
    try:
        yield
    except (Exception, SystemExit) as error:
        places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        cause = str(error)
        if isinstance(error, SyntaxError) and error.filename in files:
            places.append((error.filename, error.lineno))
            cause = error.msg
        for filename, line in reversed(places):
            if filename in files:
                words = f"{type(error).__name__}: {' '.join(cause.split()):.400}".rstrip(": ")
                raise InputError(f"{files[filename]}, line {line}: {words}") from error
        raise
