"""What the network's inputs and outputs are called."""

from rc_gym.kernels.world.rules import RESOURCE, STONE, TRAP, WATER, A, B

OBJECTS = {RESOURCE: "resource", STONE: "stone", WATER: "water", TRAP: "trap", A: "A", B: "B"}
PORTABLE = (STONE, A, B)
"""What can be carried, in the order of the hands."""


def kind_name(cell: int) -> str:
    """A cell's bit mask in words, such as `stone+A`."""
    return "+".join(name for bit, name in OBJECTS.items() if cell & bit) or "grass"


INPUT_NAMES = (
    *(f"on {kind_name(cell)}" for cell in (0, *OBJECTS)),
    *(f"carrying {OBJECTS[item]}" for item in PORTABLE),
)
OUTPUT_NAMES = (
    *(f"attraction of {kind_name(cell)}" for cell in range(2 ** len(OBJECTS))),
    *(f"hand for {OBJECTS[item]}" for item in PORTABLE),
)
