"""What the commands share: flags made from `Options`, and errors as one line."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, NoReturn, get_args, get_origin

from rc_gym.errors import InputError
from rc_gym.options import Options


class Parser(argparse.ArgumentParser):
    """The options of one command, described by the command's docstring."""

    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(prog=f"rcplus {command}", description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def add_options(self, options: type[Options], title: str, skip: Collection[str] = ()) -> None:
        """Add a flag for each field. A flag that is not given leaves nothing in the result."""
        group = self.add_argument_group(title)
        for name, field in options.model_fields.items():
            if name in skip:
                continue
            text = " ".join(str(field.description).split()).replace("%", "%%")
            if field.default not in (None, ()):
                text += f" Default: {field.default}."
            extras: dict[str, Any] = {"metavar": name.rpartition("_")[2].upper()}
            if field.annotation is bool:
                extras = {"action": argparse.BooleanOptionalAction}
            elif get_origin(field.annotation) is Literal:
                extras = {"metavar": "{" + ",".join(get_args(field.annotation)) + "}"}
            elif get_origin(field.annotation) is tuple:
                extras = {"metavar": name.removesuffix("s").upper(), "nargs": "+"}
            flag = "--" + name.replace("_", "-")
            group.add_argument(flag, default=argparse.SUPPRESS, help=text, **extras)


def given(arguments: argparse.Namespace, options: type[Options]) -> dict[str, Any]:
    """The fields of `options` that were set on the command line."""
    return {name: value for name, value in vars(arguments).items() if name in options.model_fields}


def run(command: Callable[[Sequence[str]], None], words: Sequence[str] | None = None) -> None:
    """Run a command. Bad input ends it with one line and status 2, a failing system with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows lacks most letters, and a file's name may be in no encoding at all.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would flush once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except InputError as error:
        _fail(str(error), 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        _fail("interrupted", 130)


def _fail(message: str, status: int) -> NoReturn:
    print("rcplus:", *message.splitlines(), file=sys.stderr)
    sys.exit(status)
