"""What a change to the model costs, against the built-in tournament on the same population."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from evolution.benchmark.timing import Bench, Timing, Trial, cpu_trial
from evolution.benchmark.tournaments import starting_points, tournament_trial
from evolution.config import Config
from evolution.kernel_settings import settings_record
from evolution.kernels.imitation import imitate
from evolution.kernels.network import load_weights
from evolution.lesson_rules import LessonRule
from evolution.teacher_rules import TeacherRule

_WHEN = TeacherRule("""
from evolution import NO_TEACHER
def choose_teacher(birth):
    return birth.winner if birth.fitness[birth.winner] <= birth.fitness.max() else NO_TEACHER
""")
_ERRORS = """
import numpy as np
from evolution import add_outer, dot
def learn(lesson):
    error = (lesson.targets - lesson.outputs) * (1 - lesson.outputs**2)
"""
_WITH_HELPERS = LessonRule(f"""{_ERRORS}
    blame = dot(error, lesson.output_weights) * (1 - lesson.hidden**2)
    add_outer(lesson.output_weights, error, lesson.hidden, lesson.rate)
    add_outer(lesson.hidden_weights, blame, lesson.inputs, lesson.rate)
""")
_IN_NUMPY = LessonRule(f"""{_ERRORS}
    blame = (error @ lesson.output_weights) * (1 - lesson.hidden**2)
    lesson.output_weights += lesson.rate * np.outer(error, lesson.hidden)
    lesson.hidden_weights += lesson.rate * np.outer(blame, lesson.inputs)
""")


def changes(bench: Bench) -> Iterator[Timing]:
    """Rules that do what the built-in ones do, so that both sides have the same work."""
    count = bench.scaled(500)
    for name, (config, weights) in starting_points(bench, ["best-parent", "youngest"]).items():
        rules: dict[str, dict[str, Any]] = {
            "a lesson rule": {"lesson_rule": _WITH_HELPERS},
            "with np.outer": {"lesson_rule": _IN_NUMPY},
        }
        trials = {
            what: tournament_trial(config, weights, count, **rule) for what, rule in rules.items()
        }
        if config.strategy == "best-parent":
            custom = config.replace(strategy="custom")
            trials["a teacher rule"] = tournament_trial(custom, weights, count, teacher_rule=_WHEN)
        for what, trial in trials.items():
            baseline = "the built-in", tournament_trial(config, weights, count)
            yield bench.time(f"{name}: {what}", "tournament", trial, baseline)
    for hidden in (8, 32):
        ours, usual = (_lesson_trial(units, bench.scaled(100_000)) for units in (hidden, 4))
        yield bench.time(f"{hidden} hidden units", "lesson", ours, ("4 units", usual))


def _lesson_trial(hidden: int, lessons: int) -> Trial:
    config, random = Config(hidden=hidden), np.random.default_rng(0)
    brains = config.new_brain(), config.new_brain()
    for brain in brains:
        load_weights(brain, random.uniform(-1, 1, config.weight_count).astype(np.float32))
    situations = random.choice([0, 0, 0, 2, 64, 66], lessons).astype(np.int16)
    return cpu_trial(
        functools.partial(imitate, *brains, situations, settings_record(config)), lessons
    )
