"""Train an RL baseline with Stable-Baselines3. Run it again to resume from the last record."""

from collections.abc import Sequence

from rcplus.cli import Parser, given, run

from rc_gym.baselines.curves import read_curve
from rc_gym.baselines.training import LOG_FORMATS, train
from rc_gym.baselines.training_settings import FLAGS, ONLY_IN_FILES, Training


def main(words: Sequence[str]) -> None:
    parser = Parser("train", __doc__)
    parser.add_argument("--out", required=True, metavar="FOLDER", help="Where the run is kept.")
    for name, flag in FLAGS.items():
        field = Training.model_fields[name]
        text = f"{field.description} Default: {field.default}."
        parser.add_argument(f"--{flag}", dest=name, type=float, metavar="STEPS", help=text)
    parser.add_argument(
        "--logs", nargs="+", default=["csv"], choices=LOG_FORMATS, help="SB3's logs. Default: csv."
    )
    parser.add_argument("--quiet", action="store_true", help="Show no progress bar.")
    parser.add_options(Training, "settings", skip=[*FLAGS, *ONLY_IN_FILES])
    arguments = parser.parse_args(words)

    options = {
        name: value for name, value in given(arguments, Training).items() if value is not None
    }
    agent = train(arguments.out, logs=arguments.logs, progress=not arguments.quiet, **options)
    last = read_curve(arguments.out)[-1]
    print(
        f"{agent.settings.summary}, seed {agent.settings.seed}:\n"
        f"{last['maps_completed']:.2f} maps on unseen courses after {last['steps']:,} steps and"
        f" {last['cpu_seconds']:.0f} CPU seconds. The agent is in {arguments.out}."
    )


if __name__ == "__main__":
    run(main)
