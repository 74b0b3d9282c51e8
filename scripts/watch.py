"""Watch one agent, or two side by side on the same layouts, in a window or as a GIF."""

from collections.abc import Sequence

from rcplus.cli import Parser, given, run
from rcplus.task_flags import add_stage_options, chosen_task

from evolution.agent_files import blaming_own_code
from evolution.agents import AGENT_HELP, DEFAULT_AGENT, load_agent


def main(words: Sequence[str]) -> None:
    # Imported here so that a hidden `render` package is reported in one line.
    from rc_gym.watching.viewing import Viewing, watch

    parser = Parser("watch", __doc__)
    parser.add_argument(
        "agents", nargs="*", metavar="AGENT", help=f"{AGENT_HELP} Default: {DEFAULT_AGENT}."
    )
    parser.add_argument("--out", metavar="FILE.gif", help="Write a GIF, which needs no display.")
    parser.add_options(Viewing, "the courses")
    add_stage_options(parser)
    arguments = parser.parse_intermixed_args(words)

    agents = [load_agent(spec) for spec in arguments.agents or [DEFAULT_AGENT]]
    task = chosen_task(arguments, agents[0].task)
    viewing = given(arguments, Viewing)
    with blaming_own_code(arguments.agents):
        watch(agents, arguments.out, task, maps=arguments.maps, layout=arguments.layout, **viewing)
    if arguments.out:
        print(f"Wrote {arguments.out}")


if __name__ == "__main__":
    run(main)
