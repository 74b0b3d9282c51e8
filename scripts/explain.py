"""Say what an animat does in the situations that it meets, and which weights it needs.

Given two, such as RUN and RUN:genotype, show where they differ.
"""

from collections.abc import Sequence
from pathlib import Path

from rcplus.cli import Parser, given, run
from rcplus.task_flags import add_task_options, chosen_task

from evolution.agents import GENOTYPE
from evolution.explaining.explanation import Trial, as_animat, explain


def main(words: Sequence[str]) -> None:
    parser = Parser("explain", __doc__)
    parser.add_argument(
        "animat",
        metavar="ANIMAT",
        help="The folder of a run or a search, an animat's file, raft or bridge. "
        f"Add {GENOTYPE} to a run for the animat that its champion's genes alone would make.",
    )
    parser.add_argument("other", metavar="OTHER", nargs="?", help="A second one, to compare.")
    parser.add_argument(
        "--out",
        default="explanations",
        metavar="FOLDER",
        help="Where the figure and the tables go, named after the animats. Default: %(default)s.",
    )
    parser.add_options(Trial, "the courses")
    add_task_options(parser, "the task (by default the first animat's own)")
    arguments = parser.parse_intermixed_args(words)
    if arguments.out.lower().endswith((".png", ".csv")) or Path(arguments.out).is_file():
        parser.error(f"{arguments.out}: --out is a folder, for a figure and two tables")

    animat = as_animat(arguments.animat)
    task = chosen_task(arguments, animat.task)
    explanation = explain(animat, arguments.other, task=task, **given(arguments, Trial))
    print(explanation.table(), flush=True)
    print("\nWrote", *explanation.save(arguments.out))


if __name__ == "__main__":
    run(main)
