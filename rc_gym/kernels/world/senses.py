"""The animat's seat: what its network is told, and what its outputs ask of the hands."""

from rc_gym.kernels.jit.compiling import Array, Record, inlined
from rc_gym.kernels.world.rules import GRASS, HANDS, KINDS, cell_under

INPUTS = 10
OUTPUTS = KINDS + 3
SITUATIONS = KINDS * HANDS


@inlined
def situation(cells: Array, body: Record) -> int:
    """All that the network is told, as one number: the cell underfoot and what is carried."""
    return int(cell_under(cells, body) + body.carried * KINDS)


@inlined
def inputs_of(situation: int) -> int:
    """A situation as ten bits, of which bit `i` is input `i`."""
    return situation << 1 | (situation & (KINDS - 1) == GRASS)


@inlined
def hands_to_use(body: Record, pick_up: int, put_down: int) -> int:
    """Wishes to pick up and to put down, three bits each, as the `hands` of a step."""
    return int(pick_up & ~body.carried | put_down & body.carried)
