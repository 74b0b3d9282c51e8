"""What a registered id stands for."""

import gymnasium as gym

from rc_gym.errors import InputError
from rc_gym.task import Task


def task_of(env_id: str) -> Task:
    """The task of a registered RC+ id. An id's choice of maps and of seat is no part of it.

    Args:
        env_id: An id such as "RCPlus-Hard32-v0", or one of your own on an RC+ entry point.
    """
    ours = {
        name: spec
        for name, spec in gym.registry.items()
        if str(spec.entry_point).startswith("rc_gym.")
    }
    spec = ours.get(str(env_id).removeprefix("rc_gym:"))
    if spec is None:
        raise InputError(f"env cannot be {env_id!r:.60}: choose from {', '.join(ours)}")
    return Task(**{name: value for name, value in spec.kwargs.items() if name in Task.model_fields})
