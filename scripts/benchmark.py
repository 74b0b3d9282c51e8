"""Time every interface, beside MiniGrid if it is installed. All groups take several minutes."""

import itertools
from collections.abc import Sequence

from rcplus.cli import Parser, given, run

from evolution.benchmark import GROUPS, benchmark
from evolution.benchmark.suite import Benchmarking


def main(words: Sequence[str]) -> None:
    parser = Parser("benchmark", __doc__)
    parser.add_argument("groups", nargs="*", help=f"Only these, of: {', '.join(GROUPS)}.")
    parser.add_options(Benchmarking, "settings")
    arguments = parser.parse_args(words)
    timings = benchmark(arguments.groups, **given(arguments, Benchmarking))
    for group, members in itertools.groupby(timings, key=lambda pair: pair[0]):
        print(group)
        for _, timing in members:
            print(" ", timing, flush=True)


if __name__ == "__main__":
    run(main)
