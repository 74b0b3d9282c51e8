"""The flags that `rcplus evolve` and `rcplus study` share."""

from argparse import Namespace
from collections.abc import Collection

from rcplus.cli import Parser, given

from evolution.study.run.driver import Pace
from evolution.study.store.run_settings import RunSettings
from evolution.teacher_rules import TeacherRule
from rc_gym.storage.files import Table

_ONLY_IN_FILES = ("engine", "starts", "from_digests", "teacher_rule_digest", "model")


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
    parser.add_argument(
        "--teacher-rule",
        metavar="FILE[:FUNCTION]",
        help="Your own Python function that chooses the teacher, for the strategy custom.",
    )
    parser.add_argument("--quiet", action="store_true", help="Show no plan and no progress.")
    parser.add_options(Pace, "pace, which changes no result", skip)
    parser.add_options(settings, "settings", [*_ONLY_IN_FILES, *skip])


def keywords(arguments: Namespace, settings: type[RunSettings]) -> Table:
    """The shared flags, as keywords of `evolve` or `run_study`."""
    rule = arguments.teacher_rule
    return {
        "config": arguments.config,
        "start": arguments.start,
        "teacher_rule": None if rule is None else TeacherRule.from_file(rule),
        "quiet": arguments.quiet,
        **given(arguments, Pace),
        **given(arguments, settings),
    }
