"""All that makes an animat but its weights, and where each weight belongs."""

import math
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from evolution.kernels.network import BRAIN, GROUP, MAX_HIDDEN
from evolution.kernels.own_lessons import LARGEST_WEIGHT
from evolution.kernels.playing import Arena
from evolution.words import INPUT_NAMES, OUTPUT_NAMES
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Record, new_record
from rc_gym.kernels.landscape.steering import new_landscape
from rc_gym.kernels.world.rules import BODY
from rc_gym.kernels.world.senses import INPUTS, OUTPUTS
from rc_gym.task import Drive, Task


class Anatomy(Drive):
    """The shape of an animat's network, and how its landscape moves it."""

    FIRST_RELEASE: ClassVar[dict[str, Any]] = {"hidden": 4, "biases": False, "stuck": "stay"}

    hidden: int = Field(default=4, ge=1, le=MAX_HIDDEN)
    """Hidden units in the network."""
    biases: bool = False
    """Whether each hidden unit and each output has a bias."""
    stuck: Literal["stay", "roam"] = "stay"
    """Whether an animat with no higher neighbour stays, or takes a random step."""

    def anatomy_settings(self) -> dict[str, Any]:
        """Its own settings, as keywords for `Animat`."""
        return self.model_dump(include=set(Anatomy.model_fields))

    @property
    def layer_shapes(self) -> dict[str, tuple[int, ...]]:
        """The parts of a row of weights, in order. Without biases, the last two are empty."""
        return {
            "hidden_weights": (self.hidden, INPUTS),
            "output_weights": (OUTPUTS, self.hidden),
            "hidden_biases": (self.hidden * self.biases,),
            "output_biases": (OUTPUTS * self.biases,),
        }

    @property
    def weight_count(self) -> int:
        return sum(map(math.prod, self.layer_shapes.values()))

    def layer_indices(self) -> dict[str, NDArray[np.intp]]:
        """For each of `layer_shapes`, where its numbers lie in a row of weights."""
        indices, start = {}, 0
        for name, shape in self.layer_shapes.items():
            indices[name] = np.arange(start, start := start + math.prod(shape)).reshape(shape)
        return indices

    def weight_name(self, index: int) -> str:
        """One of a row of weights in a few words, such as `carrying A -> hidden 2`."""
        if index not in range(self.weight_count):
            raise InputError(f"there is no weight {index}; they are 0 to {self.weight_count - 1}")
        units = [f"hidden {unit + 1}" for unit in range(self.hidden)]
        names = [
            *(f"{source} -> {unit}" for unit in units for source in INPUT_NAMES),
            *(f"{unit} -> {output}" for output in OUTPUT_NAMES for unit in units),
            *(f"bias of {target}" for target in (*units, *OUTPUT_NAMES)),
        ]
        return names[index]

    def checked_weights(
        self, values: ArrayLike, name: str, rows: int | None = None, limit: float = LARGEST_WEIGHT
    ) -> NDArray[np.float32]:
        """A float32 copy of one animat's weights, or of `rows` rows of them."""
        try:
            weights = np.asarray(values, np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name} must be an array of numbers") from None
        count, network = self.weight_count, f"hidden={self.hidden} and biases={self.biases}"
        if rows is None and weights.shape != (count,):
            found = weights.size if weights.ndim == 1 else f"shape {weights.shape}"
            raise InputError(f"{name} must be {count} numbers, not {found}, with {network}")
        if rows is not None and weights.shape != (rows, count):
            raise InputError(
                f"{name} must have shape {(rows, count)}, not {weights.shape}, "
                f"with population_size={rows}, {network}"
            )
        outside = ~(np.abs(weights) <= limit)
        if outside.any():
            raise InputError(
                f"{name} must lie between {-limit:g} and {limit:g}, not {weights[outside][0]}"
            )
        return weights.astype(np.float32, order="C")

    def new_brain(self) -> Record:
        groups = math.ceil(self.hidden / GROUP)
        return new_record(BRAIN, units=self.hidden, groups=groups, biases=self.biases)

    def new_arena(self, task: Task, shape: tuple[int, int] | None = None) -> Arena:
        """Room for such animats to play a task, on maps of its own shape or of another."""
        shape = shape or task.shape
        return Arena(
            task=task.task_record(),
            own_maps=task.own_maps,
            brain=self.new_brain(),
            landscape=new_landscape(*shape, self.iota, roams=self.stuck == "roam"),
            body=new_record(BODY),
            cells=np.zeros(shape, np.uint8),
            earlier_cells=np.zeros(shape, np.uint8),
            trace=np.zeros((3, task.map_count * task.steps), np.int16),
            recent_maps=np.zeros((task.map_count, *shape), np.uint8),
            recent=np.zeros(2, np.uint64),
        )
