"""`rcplus COMMAND`: hand over to the command's own file."""

import importlib
import sys
from importlib.metadata import version

COMMANDS = {
    "evolve": "evolve one population of animats",
    "study": "evolve many populations under several conditions",
    "report": "turn a study or a run into an HTML page",
    "trace": "find where a behaviour came from",
    "watch": "watch one agent, or two side by side",
    "play": "play by keyboard",
    "evaluate": "measure an agent on unseen layouts",
    "explain": "say what an animat has learned, or where two differ",
    "train": "train an RL baseline",
    "compare": "compare agents on the same unseen courses",
    "search": "search for an animat by MAP-Elites or by chance",
    "scoreboard": "race every method on every rung of the ladder",
    "benchmark": "time every interface",
}


def main() -> None:
    name, *words = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print("usage: rcplus COMMAND [--help]\n")
        print(*(f"  {command:10} {summary}" for command, summary in COMMANDS.items()), sep="\n")
    elif name == "--version":
        print("rc-gym", version("rc-gym"))
    elif name in COMMANDS:
        from rcplus.cli import run

        run(importlib.import_module(f"rcplus.{name}").main, words)
    else:
        print(f"rcplus: unknown command {name!r}; try {', '.join(COMMANDS)}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
