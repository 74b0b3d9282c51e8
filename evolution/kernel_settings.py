"""A `Config` as the kernels take it.

Each number and switch of `Config` is a field of the same name. Each choice is a switch for each of
its values, such as `target_is_raw`. So a new option needs only its declaration and its use.
"""

from typing import Any, Literal, get_args, get_origin

import numpy as np

from evolution.config import TEACHERS, Config
from evolution.kernels.network import MAX_WEIGHTS
from evolution.kernels.numerics import log
from rc_gym.kernels.jit.compiling import Record
from rc_gym.kernels.world.senses import OUTPUTS

_TYPES: dict[str, Any] = {name: field.annotation for name, field in Config.model_fields.items()}
_CHOICES = {
    f"{name}_is_{value}": (name, value)
    for name, kind in _TYPES.items()
    if get_origin(kind) is Literal
    for value in get_args(kind)
}
_SETTINGS = np.dtype(
    [
        *((name, kind) for name, kind in _TYPES.items() if kind in (bool, int, float)),
        *((name, np.bool_) for name in _CHOICES),
        ("errors_per_child", np.int64),
        ("teaching_chance", np.float64),
        ("sham", np.bool_),
        ("rate", np.float32),
        ("mutation_gap", np.float64),  # 1 / log(1 - mutation_rate)
        ("only_rule", np.int64),  # -1 for a mix
        ("rule_bounds", np.float64, len(TEACHERS)),  # a mix's shares, added up
        ("teacher_rule", np.int64),  # the address of a user's code, or 0
        ("lesson_rule", np.int64),
        ("chosen", np.int64, MAX_WEIGHTS),  # room for the places of the errors
    ],
    align=True,
)


def settings_record(config: Config, teacher_rule: int = 0, lesson_rule: int = 0) -> Record:
    shares = [config.teacher_shares.get(name, 0.0) for name in TEACHERS]
    rules = np.flatnonzero(shares)
    bounds = np.cumsum(shares)
    bounds[bounds == bounds[-1]] = 1  # the last rule takes up any rounding
    return config.as_record(
        _SETTINGS,
        **{switch: getattr(config, name) == value for switch, (name, value) in _CHOICES.items()},
        sham=config.strategy == "sham",
        rate=config.learning_rate / (OUTPUTS if config.loss == "mean" else 1),
        mutation_gap=_mutation_gap(config.mutation_rate),
        only_rule=rules[0] if rules.size == 1 else -1,
        rule_bounds=bounds,
        teacher_rule=teacher_rule,
        lesson_rule=lesson_rule,
        chosen=0,
    )


def _mutation_gap(rate: float) -> float:
    if rate == 1:
        return 0.0
    return -np.inf if 1 - rate == 1 else 1 / log(1 - rate)
