"""Turn a study, several parts of one, a run or a summary.csv into one HTML page."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from rcplus.cli import Parser, run


def main(words: Sequence[str]) -> None:
    parser = Parser("report", __doc__)
    parser.add_argument(
        "sources", nargs="+", type=Path, metavar="SOURCE", help="A study, a run or a summary.csv."
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="For the page, figures and tables. Default: `report` in the first source's folder.",
    )
    arguments = parser.parse_args(words)

    # Figures and fonts are millions of small objects, which Python would search for a sixth of
    # the time if it looked for garbage as often as usual.
    gc.set_threshold(200_000)
    from evolution.analysis.report import write_report

    report = write_report(*arguments.sources, out=arguments.out)
    for problem in report.problems:
        print("Left out:", problem, file=sys.stderr)
    if report.finished < report.planned:
        print(f"Unfinished: {report.finished} of {report.planned} populations are done.")
    print(report.page)


if __name__ == "__main__":
    run(main)
