"""Replay a run, or the populations of a study, to find where a behaviour came from."""

from collections.abc import Sequence
from pathlib import Path

from rcplus.cli import Parser, given, run
from rcplus.run_flags import add_rule_flags

from evolution.analysis.origins import TRACE_FOLDER, in_words
from evolution.tracing.findings import Trace
from evolution.tracing.folder import FIGURE_FILE
from evolution.tracing.tracing import Tracing, trace


def main(words: Sequence[str]) -> None:
    parser = Parser("trace", __doc__)
    parser.add_argument(
        "source", type=Path, metavar="FOLDER", help="A run, a study, or one of its populations."
    )
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="For the files. Default: `trace` in the source."
    )
    add_rule_flags(parser)
    parser.add_argument("--quiet", action="store_true", help="Show no progress.")
    parser.add_options(Tracing, "settings")
    arguments = parser.parse_args(words)
    out = arguments.out or arguments.source / TRACE_FOLDER
    found = trace(
        arguments.source,
        out=out,
        teacher_rule=arguments.teacher_rule,
        lesson_rule=arguments.lesson_rule,
        quiet=arguments.quiet,
        **given(arguments, Tracing),
    )
    print(found if isinstance(found, Trace) else in_words(found), f"\nFiles:  {out}", sep="\n")
    if isinstance(found, Trace) and found.main:
        print(f"Figure: {out / FIGURE_FILE}")


if __name__ == "__main__":
    run(main)
