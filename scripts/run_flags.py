"""The flags that `rcplus evolve` and `rcplus study` share."""

from argparse import Namespace
from collections.abc import Collection

from rcplus.cli import Parser, given

from evolution.study.run.driver import Pace
from evolution.study.store.rules import BUILT_IN, KINDS
from evolution.study.store.run_settings import RunSettings
from rc_gym.storage.files import Table

_ONLY_IN_FILES = (
    "engine",
    "starts",
    "from_digests",
    "model",
    *KINDS,
    *(f"{it}_digest" for it in KINDS),
)


def add_flags(parser: Parser, settings: type[RunSettings], skip: Collection[str] = ()) -> None:
    parser.add_argument(
        "--config", metavar="FILE", help="A TOML file of settings. Flags override it."
    )
    parser.add_argument(
        "--from",
        dest="start",
        metavar="SAVED",
        help="Start from the weights of a saved population, or of a run folder's latest.",
    )
    add_rule_flags(parser)
    parser.add_argument("--quiet", action="store_true", help="Show no plan and no progress.")
    parser.add_options(Pace, "pace, which changes no result", skip)
    parser.add_options(settings, "settings", [*_ONLY_IN_FILES, *skip])


def add_rule_flags(parser: Parser) -> None:
    purposes = {
        "--teacher-rule": "chooses the teacher, for the strategy custom",
        "--lesson-rule": f"gives a lesson, or {BUILT_IN}",
    }
    for flag, purpose in purposes.items():
        text = f"Your own Python function that {purpose}. In a study, several are a sweep."
        parser.add_argument(flag, metavar="FILE[:FUNCTION]", action="extend", nargs="+", help=text)


def keywords(arguments: Namespace, settings: type[RunSettings]) -> Table:
    """The shared flags, as keywords of `evolve` or `run_study`."""
    return {
        "config": arguments.config,
        "start": arguments.start,
        "quiet": arguments.quiet,
        **given(arguments, Pace),
        **given(arguments, settings),
    }
