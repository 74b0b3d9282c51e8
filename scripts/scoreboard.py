"""Race every method on every rung of the ladder. The same command resumes where it stopped."""

from collections.abc import Sequence
from pathlib import Path

from rcplus.cli import Parser, given, run

from evolution.scoreboard.picture import FIGURE_FILE
from evolution.scoreboard.referee import GOAL
from evolution.scoreboard.running import Board, Crew, run_scoreboard
from evolution.scoreboard.tables import RUNS_FILE, SUMMARY_FILE


def main(words: Sequence[str]) -> None:
    parser = Parser("scoreboard", __doc__)
    parser.add_argument(
        "--out",
        default="runs/scoreboard",
        metavar="FOLDER",
        help="Where it is kept. Default: %(default)s.",
    )
    parser.add_argument("--quiet", action="store_true", help="Show no plan and no progress.")
    parser.add_options(Crew, "pace")
    parser.add_options(Board, "settings", skip=["model"])
    arguments = parser.parse_args(words)
    settings = given(arguments, Board) | given(arguments, Crew)
    summary = run_scoreboard(arguments.out, quiet=arguments.quiet, **settings)

    shown = summary.set_index(["env", "method"]).astype({"steps": float})
    formats = {"steps": "{:,.0f}".format}
    print(shown.to_string(formatters=formats, float_format="{:.2f}".format, na_rep="-"))
    print(f"\nThe steps and CPU seconds are those by which half of the runs had {GOAL} maps.")
    print("Wrote", *(Path(arguments.out, name) for name in (SUMMARY_FILE, RUNS_FILE, FIGURE_FILE)))


if __name__ == "__main__":
    run(main)
