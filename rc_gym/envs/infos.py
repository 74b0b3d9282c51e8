"""The words in an info, and the numbers that stand for them where words cannot go."""

from typing import Any

import numpy as np

from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.rules import OUTCOMES

PHASES = ("attractions", "hands")

_NUMBERS: dict[str | None, int] = {None: 0}
_NUMBERS |= {name: number for names in (OUTCOMES, PHASES) for number, name in enumerate(names)}


class Names(np.ndarray[Any, Any]):
    """An array of words that becomes their numbers in Torch or JAX, which have no strings."""

    def __dlpack__(self, /, **options: Any) -> Any:
        plain = np.asarray(self)
        if plain.dtype == object:
            plain = np.array([_NUMBERS[name] for name in plain.flat]).reshape(plain.shape)
        return plain.__dlpack__(**options)


_OUTCOMES = np.array(OUTCOMES, object)
phase_names = np.array(PHASES, object).view(Names).take


def outcome_names(outcomes: Array, which: Array) -> Names:
    """The names of some of the outcomes, and None for the others."""
    names = Names(len(outcomes), object)
    names[which] = _OUTCOMES[outcomes[which]]
    return names


def numeric_info(info: dict[str, Any]) -> dict[str, Any]:
    """A single env's info with numbers only, and with an outcome even if the map goes on."""
    position: Array = np.array(info["position"], np.int64)
    numbers = {"position": position, "outcome": _NUMBERS[info.get("outcome")]}
    return info | numbers | ({"phase": _NUMBERS[info["phase"]]} if "phase" in info else {})
