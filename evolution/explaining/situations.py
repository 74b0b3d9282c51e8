"""The situations that arise in play, and what animats decide in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evolution.animat import Animat
from evolution.kernels.network import load_weights
from evolution.kernels.witnessing import MEETINGS, witness
from evolution.words import PORTABLE
from rc_gym.kernels.world.rules import GRASS, KINDS, RAFT, STONE, WATER, objects_of
from rc_gym.kernels.world.senses import INPUTS, SITUATIONS, inputs_of
from rc_gym.task import Task

_SELDOM_THERE = 0.05
"""A kind of cell is left out if it is on the map for a smaller share of a situation's moves."""


@dataclass(frozen=True)
class Conduct:
    """What one animat decides in one situation. Each tuple holds kinds of cell."""

    moves: bool
    """False if the situation always passes before a move is chosen."""
    attracts: tuple[int, ...]
    repels: tuple[int, ...]
    picks_up: tuple[int, ...]
    puts_down: tuple[int, ...]
    on_water: str
    """What comes of it on water: `raft`, `bridge` or `drowns`."""


@dataclass(frozen=True)
class Situation:
    """All that a network is told. `shares` and `conducts` have an item for each animat."""

    carried: int
    underfoot: int
    shares: tuple[float, ...]
    """The share of its plays in which the situation arises."""
    conducts: tuple[Conduct, ...]

    @property
    def differs(self) -> bool:
        return len(set(self.conducts)) > 1


def situations_of(animats: Sequence[Animat], task: Task, courses: range) -> list[Situation]:
    """Each situation that any of the animats meets, by what is carried and then what is underfoot.

    Only outputs that can act are read: those for cells on the map, and hands with work to do.
    """
    meetings = np.stack([_meetings(animat, task, courses) for animat in animats])
    found = []
    for seen in np.flatnonzero(meetings["plays"].any(axis=0)).tolist():
        met, carried, underfoot = meetings[:, seen], objects_of(seen // KINDS), seen % KINDS
        usual = (met["with_kind"] > _SELDOM_THERE * met["moves"][:, None]).any(axis=0)
        kinds = [kind for kind in np.flatnonzero(usual).tolist() if kind != GRASS]
        may_put = task.put_down == "anywhere" or underfoot & WATER
        movable = (underfoot & ~carried | (carried & ~underfoot) * bool(may_put)) * bool(
            met["entries"].any()
        )
        inputs = inputs_of(seen) >> np.arange(INPUTS) & 1
        conducts = (
            _conduct(animat.outputs(inputs), kinds, movable, underfoot) for animat in animats
        )
        shares = met["plays"] / (len(courses) * task.map_count)
        found.append(Situation(carried, underfoot, tuple(shares.tolist()), tuple(conducts)))
    return sorted(found, key=lambda one: (one.carried.bit_count(), one.carried, _order(one)))


def _order(situation: Situation) -> tuple[bool, int]:
    return bool(situation.underfoot & WATER), situation.underfoot


def _meetings(animat: Animat, task: Task, courses: range) -> NDArray[np.void]:
    arena, meetings = animat.anatomy.new_arena(task), np.zeros(SITUATIONS, MEETINGS)
    load_weights(arena.brain, animat.weights)
    for course in courses:
        witness(arena, np.uint64(course), meetings)
    return meetings


def _conduct(outputs: NDArray[np.int8], kinds: list[int], movable: int, underfoot: int) -> Conduct:
    hands = {item: outputs[KINDS + hand] for hand, item in enumerate(PORTABLE) if item & movable}
    puts_down = tuple(item for item, wish in hands.items() if wish < 0 and not item & underfoot)
    on_water = ""
    if (cell := underfoot + sum(puts_down)) & WATER:
        on_water = "raft" if cell & RAFT == RAFT else "bridge" if cell & STONE else "drowns"
    return Conduct(
        moves=bool(kinds),
        attracts=tuple(kind for kind in kinds if outputs[kind] > 0),
        repels=tuple(kind for kind in kinds if outputs[kind] < 0),
        picks_up=tuple(item for item, wish in hands.items() if wish > 0 and item & underfoot),
        puts_down=puts_down,
        on_water=on_water,
    )
