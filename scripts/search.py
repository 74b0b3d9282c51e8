"""Search for an animat by MAP-Elites or by chance. The same command resumes a stopped one."""

from collections.abc import Sequence

from rcplus.cli import Parser, given, run
from rcplus.task_flags import add_task_options, chosen_task

from evolution.agents import load_agent
from evolution.searching.folders import read_curve, read_settings, search
from evolution.searching.settings import Search
from rc_gym.evaluation import evaluate
from rc_gym.task import Task

_COURSES = 1000


def main(words: Sequence[str]) -> None:
    parser = Parser("search", __doc__)
    parser.add_argument(
        "--out", metavar="FOLDER", help="The search's folder. Default: runs/METHOD-SEED."
    )
    parser.add_argument("--quiet", action="store_true", help="Show no progress bar.")
    parser.add_options(Search, "settings", skip=["model", *Task.model_fields])
    add_task_options(parser)
    arguments = parser.parse_args(words)
    task = chosen_task(arguments, Task()).task_settings() if arguments.env else {}
    folder = search(arguments.out, quiet=arguments.quiet, **task | given(arguments, Search))

    settings = read_settings(folder)
    cost = {name: column[-1] for name, column in read_curve(folder).items()}
    maps = evaluate(load_agent(folder), _COURSES).maps_completed.mean()
    print(
        f"{settings.summary}, seed {settings.seed}. Aids: {settings.aids}.\n"
        f"{maps:.2f} maps on {_COURSES:,} unseen courses, after {cost['genomes']:,} genomes, "
        f"{cost['steps']:,} steps and {cost['cpu_seconds']:.1f} CPU seconds.\n"
        f"The champion is in {folder}."
    )


if __name__ == "__main__":
    run(main)
