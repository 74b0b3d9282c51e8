"""A user's own function, as something that can be stored, sent to a worker and compiled."""

import ast
import builtins
import dis
import hashlib
import inspect
import re
import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, ClassVar, Self

import cloudpickle
import numba
import numpy as np
from numba import types
from numba.extending import is_jitted, register_jitable

from evolution.kernels.user_code import RAISED
from rc_gym.errors import InputError
from rc_gym.kernels.jit import streams
from rc_gym.storage.files import read_text

_FILE = "<rule>"
_LIBRARIES = {"numba", "numpy", "scipy", "evolution", "rc_gym", *sys.stdlib_module_names}


@register_jitable  # type: ignore[untyped-decorator]
def random_below(source: Any, bound: int) -> int:
    """A whole number from 0 to `bound - 1`, from the run's random stream.

    Args:
        source: The `birth` or the `lesson` that the rule was given.
        bound: How many numbers there are to choose from.
    """
    return streams.below(source.stream, bound)


@register_jitable  # type: ignore[untyped-decorator]
def random_uniform(source: Any) -> float:
    """A number between 0 and 1, from the run's random stream.

    Args:
        source: The `birth` or the `lesson` that the rule was given.
    """
    return streams.uniform(source.stream)


@dataclass(frozen=True)
class UserRule:
    """A function of one argument, and the text that identifies it. Making one runs no code."""

    KIND: ClassVar[str]
    ARGUMENT: ClassVar[str]

    source: str
    function: str = ""
    name: str = field(default="", compare=False)
    """What a sweep calls it: its file's name, or its function's."""
    _pickled: bytes = field(default=b"", compare=False, repr=False)
    """A function that was given as such, for the workers. It is never stored."""

    @classmethod
    def from_file(cls, spec: str | Path) -> Self:
        """Read `rule.py` or `rule.py:function`, without running it."""
        if named := re.fullmatch(r"(.+):(\w+)", str(spec)):
            return cls(read_text(named[1]), named[2], named[2])
        return cls(read_text(spec), name=Path(spec).stem)

    @classmethod
    def of(cls, rule: "UserRule | Callable[..., Any] | str | Path") -> Self:
        """A rule from a function or a file. What a function uses counts as it is now."""
        if isinstance(rule, cls):
            return rule
        if isinstance(rule, str | Path):
            return cls.from_file(rule)
        if not isinstance(function := _unwrapped(rule), FunctionType):
            raise InputError(f"a {cls.KIND} cannot be {rule!r:.60}: it must be a function")
        try:
            pickled = cloudpickle.dumps(_copied(function, lambda copy: copy, {}))
        except Exception as error:  # each object refuses in its own way
            raise InputError(f"the {cls.KIND} uses what Numba cannot: {error}") from None
        source = "\n".join(dict.fromkeys(_transcript(function, function.__name__, set())))
        return cls(source, function.__name__, function.__name__.strip("<>"), pickled)

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.function}\n{self.source}".encode()).hexdigest()

    def plain(self) -> Any:
        """The function, as Python. This runs the source."""
        if self._pickled:
            function = cloudpickle.loads(self._pickled)
        else:
            names: dict[str, Any] = {"__name__": "rule"}
            try:
                exec(compile(self.source, _FILE, "exec"), names)
            except Exception as error:
                raise self.failure(error, _FILE) from None
            function = _unwrapped(names.get(self.function))
        if not isinstance(function, FunctionType) or function.__code__.co_argcount != 1:
            raise InputError(f"the {self.KIND} has no function {self.function}({self.ARGUMENT})")
        return _copied(function, lambda copy: copy, {})

    def failure(self, error: Exception, file: str) -> InputError:
        """An error that Python raised in the rule, as one line."""
        cause = " ".join(traceback.format_exception_only(error)[-1].split())
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == file]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        return InputError(f"the {self.KIND} fails at line {line}: {cause}")

    def compiled(self, plain: Any, argument: Any, returns: type, otherwise: str) -> Any:
        """A `cfunc` of the function. It gives what that returns as a whole number, or `RAISED`."""
        jitted = _copied(plain, numba.njit(boundscheck=True), {})
        try:
            jitted.compile((argument,))
        except Exception as error:  # not all of Numba's refusals are a `NumbaError`
            text = re.sub(r"\x1b\[\d+m", "", str(error))
            lines = [line.strip(" >") for line in text.splitlines()]
            asides = "Failed in", "- ", "No implementation"
            causes = (line for line in lines if line and not line.startswith(asides))
            place = "".join(re.findall(r'^File ".*"(, line \d+)', text, re.MULTILINE)[:1])
            cause = next(causes, type(error).__name__)
            raise InputError(f"Numba cannot compile the {self.KIND}{place}: {cause}") from None
        if not isinstance(result := jitted.nopython_signatures[0].return_type, returns):
            raise InputError(f"the {self.KIND} must {otherwise}, not {result}")
        # Numba's own generators are seeded anew in each process, and no checkpoint holds them.
        if re.search(r"numba_get_(np|py)_random_state", jitted.inspect_llvm((argument,))):
            raise InputError(
                f"the {self.KIND} uses random or np.random, so no seed could repeat the run; "
                "use random_below or random_uniform from evolution"
            )

        def guarded(given: Any) -> int:
            # A `cfunc` would print an exception and return 0, which is a valid answer.
            try:
                answer = jitted(given)
            except Exception:
                return RAISED
            return int(_as_number(answer))

        return numba.cfunc(types.int64(argument))(guarded)


@numba.njit  # type: ignore[untyped-decorator]
def _as_number(answer: int | None) -> int:
    return 0 if answer is None else int(numba.int64(answer))


def _unwrapped(value: Any) -> Any:
    return value.py_func if is_jitted(value) else value


def _is_users(value: Any) -> bool:
    function = _unwrapped(value)
    is_function = isinstance(function, FunctionType)
    return is_function and str(function.__module__).partition(".")[0] not in _LIBRARIES


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _used(function: FunctionType) -> dict[str, Any]:
    """The globals that a function reads, and the variables that it closes over."""
    names = [
        step.argval
        for code in _codes(function.__code__)
        for step in dis.get_instructions(code)
        if step.opname == "LOAD_GLOBAL"
    ]
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return used | {name: cell.cell_contents for name, cell in cells}


def _copied(function: FunctionType, wrap: Callable[[Any], Any], copies: dict[Any, Any]) -> Any:
    """A wrapped copy with globals of its own, in which the user's other functions are so too."""
    if function not in copies:
        code, names = function.__code__, {"__name__": "rule", "__builtins__": builtins}
        cells = {name: CellType() for name in code.co_freevars}
        copy = FunctionType(code, names, None, function.__defaults__, tuple(cells.values()))
        copies[function] = wrap(copy)
        for name, value in _used(function).items():
            own = _copied(_unwrapped(value), wrap, copies) if _is_users(value) else value
            if name in cells:
                cells[name].cell_contents = own
            else:
                names[name] = own
    return copies[function]


def _transcript(function: FunctionType, name: str, seen: set[FunctionType]) -> Iterator[str]:
    """Source that defines a function and all that it uses, as far as Python still has it."""
    seen.add(function)
    for used, value in _used(function).items():
        if _is_users(value):
            if _unwrapped(value) not in seen:
                yield from _transcript(_unwrapped(value), used, seen)
        elif isinstance(value, ModuleType):
            yield f"import {value.__name__} as {used}"
        elif isinstance(value, np.ndarray | np.generic):
            yield "import numpy"
            yield f"{used} = numpy.array({value.tolist()}, '{value.dtype}')[()]"
        elif hasattr(value, "__module__") and hasattr(value, "__name__"):
            package = value.__module__
            home = "evolution" if package.startswith("evolution.") else package
            yield f"from {home} import {value.__name__} as {used}"
        else:
            yield f"{used} = {value!r}"
    yield f"\n\n{_definition(function)}\n"
    if name != function.__name__:
        yield f"{name} = {function.__name__}"
    if function.__defaults__:
        yield f"{name}.__defaults__ = {function.__defaults__!r}"


def _definition(function: FunctionType) -> str:
    """Without its comments, so that editing them does not make another rule."""
    with suppress(OSError, SyntaxError):
        match ast.parse(textwrap.dedent(inspect.getsource(function))).body:
            case [ast.FunctionDef(name=function.__name__) as definition]:
                definition.decorator_list.clear()
                return ast.unparse(definition)
    # A lambda, or a function typed at a prompt.
    parts = [
        (code.co_code, code.co_names, [c for c in code.co_consts if not isinstance(c, CodeType)])
        for code in _codes(function.__code__)
    ]
    digest = hashlib.sha256(repr(parts).encode()).hexdigest()
    return f"# {function.__name__} has no source. Its bytecode has the digest {digest}."
