"""A `Config` as the kernels take it."""

import numpy as np

from evolution.config import TEACHERS, Config
from evolution.kernels.numerics import log
from evolution.kernels.state import SETTINGS
from rc_gym.kernels.jit.compiling import Record, new_record
from rc_gym.kernels.world.senses import OUTPUTS


def settings_record(config: Config, custom_rule: int = 0) -> Record:
    shares = [config.teacher_shares.get(name, 0.0) for name in TEACHERS]
    rules = np.flatnonzero(shares)
    bounds = np.cumsum(shares)
    bounds[bounds == bounds[-1]] = 1  # the last rule takes up any rounding
    return new_record(
        SETTINGS,
        selection=config.selection,
        separate_replacement=config.replacement == "tournament",
        copy_rate=config.copy_rate,
        mutation_gap=_mutation_gap(config.mutation_rate),
        mutation_sd=config.mutation_sd,
        errors=config.errors_per_child,
        discrete_errors=config.transcription == "discrete",
        imitation_probability=config.imitation_probability if rules.size else 0,
        only_rule=rules[0] if rules.size == 1 else -1,
        rule_bounds=bounds,
        custom_rule=custom_rule,
        rate=config.learning_rate / (OUTPUTS if config.loss == "mean" else 1),
        passes=config.passes,
        resolve_targets=config.target == "resolved",
        clip_learned=config.clip_learned,
    )


def _mutation_gap(rate: float) -> float:
    if rate == 1:
        return 0.0
    return -np.inf if 1 - rate == 1 else 1 / log(1 - rate)
