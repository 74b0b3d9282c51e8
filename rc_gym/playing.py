"""Playing by keyboard."""

from collections.abc import Sequence

import numpy as np

from rc_gym.kernels.world.rules import (
    HAND_A,
    HAND_B,
    HAND_STONE,
    HANDS,
    MOVE_X,
    MOVE_Y,
    MOVES,
    WATER,
)
from rc_gym.layout import LayoutSource
from rc_gym.pictures.renderer import render
from rc_gym.pictures.snapshot import Snapshot
from rc_gym.task import Task
from rc_gym.watching.stage import Stage, open_window

# The keys lie as they do on the keyboard. Names in brackets are the number pad's.
_COMPASS = (
    ("q [7]", "w [8] up", "e [9]"),
    ("a [4] left", "s [5]", "d [6] right"),
    ("z [1]", "x [2] down", "c [3]"),
)
_MOVE_KEYS = {
    key: move
    for move in range(MOVES)
    for key in _COMPASS[MOVE_Y[move] + 1][MOVE_X[move] + 1].split()
}
_HAND_KEYS = {"1": HAND_STONE, "2": HAND_A, "3": HAND_B}
_COURSE_KEYS = {"n": 1, "r": 0}
_HINTS = [
    [("arrows", "move"), ("q e z c", "diagonals"), ("s", "stay"), ("1 2 3", "stone, A, B")],
    [("space", "go on"), ("n", "next course"), ("r", "restart"), ("esc", "quit")],
]


def play(
    task: Task | None = None,
    first_course: int = 0,
    *,
    maps: Sequence[int] | None = None,
    layout: LayoutSource | None = None,
) -> list[tuple[int, int]]:
    """Play in a window until it is closed. Returns (course, maps completed) for each one ended.

    Args:
        task: The task, if not the published one.
        first_course: The course to start with.
        maps: Play only these maps.
        layout: Play only this map of your own: a path, its text or its rows.
    """
    stage = Stage("you", task or Task(), maps, layout)
    course, nth = first_course, 0
    results: list[tuple[int, int]] = []
    stage.envs[nth].reset(options={"course": course})
    with open_window("playing needs one") as window:
        while True:
            env, scene = stage.envs[nth], stage.scene(nth)
            title = f"RC+ {scene.subtitle}, step {scene.step} {scene.caption}".strip()
            window.show(render.with_hints(stage.panel.draw(scene), _HINTS), title)
            key = window.key()

            if key in (render.CLOSE, "escape"):
                return results
            if key in _COURSE_KEYS:
                course, nth = course + _COURSE_KEYS[key], 0
                stage.envs[nth].reset(options={"course": course})
            elif not scene.caption and (action := action_for(key, env.snapshot())) is not None:
                _, won, over, _, _ = env.step(action)
                if over and not (won and nth + 1 < len(stage.envs)):
                    results.append((course, nth + int(won)))
            elif scene.caption and key in ("space", "return"):
                goes_on = scene.mood is render.Mood.GLAD and nth + 1 < len(stage.envs)
                course, nth = (course, nth + 1) if goes_on else (course + 1, 0)
                stage.envs[nth].reset(options={"course": course})


def action_for(key: str | None, snapshot: Snapshot) -> int | None:
    """The action that a key stands for, if any.

    The hands act in the same step as the move, too soon for a second key. So a move picks up what
    it finds, and on water it puts down A and B if it has both, or else a stone.
    """
    if key in _HAND_KEYS:
        return MOVES * _HAND_KEYS[key]
    if key not in _MOVE_KEYS:
        return None
    move = _MOVE_KEYS[key]
    target = np.add(snapshot.position[::-1], (MOVE_Y[move], MOVE_X[move]))
    if move == 0 or (target < 0).any() or (target >= snapshot.cells.shape).any():
        return move
    hands, raft = (HANDS - 1) & ~snapshot.carried, HAND_A | HAND_B
    if snapshot.cells[tuple(target)] & WATER:
        hands = raft if snapshot.carried & raft == raft else HAND_STONE
    return move + MOVES * hands
