"""Evolve many populations under several conditions: by default, the published protocol and its
controls. The same command resumes a study that was stopped."""

import shlex
from collections.abc import Sequence

from rcplus.cli import Parser, run
from rcplus.run_flags import add_flags, keywords
from rcplus.run_tables import study_results

from evolution.study import run_study
from evolution.study.store.run_settings import SUMMARY_FILE, Condition
from evolution.study.studying import DEFAULT_FOLDER


def main(words: Sequence[str]) -> None:
    parser = Parser("study", __doc__)
    parser.add_argument(
        "--out",
        metavar="FOLDER",
        default=DEFAULT_FOLDER,
        help="The study's folder. Default: %(default)s.",
    )
    parser.add_argument(
        "--strategies",
        "--strategy",
        nargs="+",
        metavar="NAME",
        help="A condition for each, as in rcplus evolve. Default: the five published strategies "
        "and the three controls.",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    parser.add_argument("--dry-run", action="store_true", help="Only say how long it will take.")
    add_flags(parser, Condition, skip=["strategy"])
    arguments = parser.parse_args(words)
    folder = run_study(
        arguments.out,
        strategies=arguments.strategies,
        scheduler=arguments.scheduler,
        dry_run=arguments.dry_run,
        **keywords(arguments, Condition),
    )
    if not arguments.dry_run:
        print(f"\n{study_results(folder)}\n")
        print(f"Summary: {folder / SUMMARY_FILE}")
        print(f"Next:    rcplus report {shlex.quote(str(folder))}")


if __name__ == "__main__":
    run(main)
