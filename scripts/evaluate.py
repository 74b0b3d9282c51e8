"""Measure an agent on unseen layouts: its success on each map, its endings, and where it walks."""

from collections.abc import Sequence
from pathlib import Path

from rcplus.cli import Parser, given, run
from rcplus.task_flags import add_task_options, chosen_task

from evolution.agent_files import blaming_own_code
from evolution.agents import AGENT_HELP, load_agent
from rc_gym.evaluation import Sample, evaluate


def main(words: Sequence[str]) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "--out",
        default="evaluations",
        metavar="FOLDER",
        help="Where the heat maps and the table go, named after the agent. Default: %(default)s.",
    )
    parser.add_options(Sample, "the courses")
    add_task_options(parser, "the task (by default the agent's own)")
    arguments = parser.parse_args(words)
    if arguments.out.lower().endswith((".png", ".csv")) or Path(arguments.out).is_file():
        parser.error(f"{arguments.out}: --out is a folder, for a picture and a table")

    agent = load_agent(arguments.agent)
    task = chosen_task(arguments, agent.task)
    with blaming_own_code([arguments.agent]):
        evaluation = evaluate(agent, task=task, **given(arguments, Sample))
    print(evaluation.table(), flush=True)
    print("Wrote {} and {}".format(*evaluation.save(arguments.out)))


if __name__ == "__main__":
    run(main)
