"""Compare agents on the same unseen courses. Runs that differ only in their seed are pooled."""

from collections.abc import Sequence

from rcplus.cli import Parser, given, run
from rcplus.task_flags import add_task_options, chosen_task

from evolution.agent_files import blaming_own_code
from evolution.agents import AGENT_HELP
from rc_gym.evaluation import Sample
from rc_gym.task import Task


def main(words: Sequence[str]) -> None:
    parser = Parser("compare", __doc__)
    parser.add_argument(
        "agents", nargs="+", metavar="AGENT", help=f"{AGENT_HELP} A study gives all its champions."
    )
    parser.add_argument(
        "--out",
        default="comparison",
        metavar="FOLDER",
        help="Where the tables and the plots go. Default: %(default)s.",
    )
    parser.add_argument("--courses", default=1000, help="Courses to play. Default: %(default)s.")
    parser.add_options(Sample, "the courses", skip=["courses"])
    add_task_options(parser)
    arguments = parser.parse_intermixed_args(words)
    task = chosen_task(arguments, Task())

    from evolution.comparison import compare

    with blaming_own_code(arguments.agents):
        comparison = compare(arguments.agents, task=task, progress=True, **given(arguments, Sample))
    print(comparison.table(), flush=True)
    print("\nWrote", *comparison.save(arguments.out))


if __name__ == "__main__":
    run(main)
