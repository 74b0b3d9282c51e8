"""The flags that choose what an agent or a person plays."""

import argparse

from rcplus.cli import Parser, given

from rc_gym.envs.ids import task_of
from rc_gym.errors import InputError
from rc_gym.task import Task

_OF_RANDOM_MAPS = "size", "river_step", "traps", "stones", "stones_per_width", "raft_parts"


def add_task_options(parser: Parser, title: str = "the task") -> None:
    parser.add_argument(
        "--env", metavar="ID", help="Take the task of this registered id. Other flags change it."
    )
    parser.add_options(Task, title)


def add_stage_options(parser: Parser) -> None:
    """The task's flags, and those that choose among its maps."""
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--maps", type=int, nargs="+", metavar="N", help="Play only these maps.")
    choice.add_argument("--layout", metavar="FILE", help="Play the map in this text file.")
    add_task_options(parser)


def chosen_task(arguments: argparse.Namespace, usual: Task) -> Task:
    """The usual task or that of `--env`, as the other flags change it."""
    changes = given(arguments, Task)
    if getattr(arguments, "layout", None) and "layouts" in changes:
        raise InputError("--layout is not allowed with --layouts")
    task = (usual.task if arguments.env is None else task_of(arguments.env)).replace(**changes)
    if task.layouts and (idle := next((name for name in _OF_RANDOM_MAPS if name in changes), "")):
        advice = "" if "layouts" in changes else "; for random ones, add --env RCPlus-v0"
        raise InputError(
            f"--{idle.replace('_', '-')} shapes random maps, but this task has its own{advice}"
        )
    return task
