"""Play by keyboard. The window lists the keys."""

from collections.abc import Sequence

from rcplus.cli import Parser, run
from rcplus.task_flags import add_stage_options, chosen_task

from rc_gym.task import Task


def main(words: Sequence[str]) -> None:
    # Imported here so that a hidden `render` package is reported in one line.
    from rc_gym.playing import play

    parser = Parser("play", __doc__)
    parser.add_argument(
        "--first-course", type=int, default=0, metavar="COURSE", help="The course to start with."
    )
    add_stage_options(parser)
    arguments = parser.parse_args(words)

    task = chosen_task(arguments, Task())
    results = play(task, arguments.first_course, maps=arguments.maps, layout=arguments.layout)
    for course, maps_completed in results:
        print(f"course {course}: {maps_completed} completed")


if __name__ == "__main__":
    run(main)
