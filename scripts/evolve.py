"""Evolve one population of animats. The same command resumes a run that was stopped."""

from collections.abc import Sequence

from rcplus.cli import Parser, run
from rcplus.run_flags import add_flags, keywords
from rcplus.run_tables import run_results

from evolution.study import evolve
from evolution.study.evolving import GIF_FILE, PLOT_FILE
from evolution.study.store.run_settings import RunSettings


def main(words: Sequence[str]) -> None:
    parser = Parser("evolve", __doc__)
    parser.add_argument(
        "--out", metavar="FOLDER", help="The run's folder. Default: runs/STRATEGY-SEED."
    )
    add_flags(parser, RunSettings, skip=["workers"])
    arguments = parser.parse_args(words)
    folder = evolve(arguments.out, **keywords(arguments, RunSettings))
    print(f"\n{run_results(folder)}\n")
    print(f"Run:  {folder}\nPlot: {folder / PLOT_FILE}\nGIF:  {folder / GIF_FILE}")


if __name__ == "__main__":
    run(main)
