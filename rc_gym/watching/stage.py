"""What watching and playing share: the maps on show, and the window."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

import gymnasium as gym

from rc_gym.envs.env import RCPlusEnv
from rc_gym.errors import InputError
from rc_gym.layout import LayoutSource
from rc_gym.pictures.renderer import render
from rc_gym.pictures.scenes import scene_of
from rc_gym.pictures.snapshot import Insight
from rc_gym.task import Task


class Stage:
    """One player's maps. Each has an env of its own, so that its first and last step both show."""

    def __init__(
        self,
        player: str,
        task: Task,
        maps: Sequence[int] | None,
        layout: LayoutSource | None,
        env_id: str = "RCPlus-v0",
        observation: str | None = None,
    ) -> None:
        def make(**choice: Any) -> RCPlusEnv:
            env = gym.make(env_id, observation=observation, **choice, **task.task_settings())
            return cast(RCPlusEnv, env.unwrapped)

        whole = make(maps=maps, layout=layout)
        self._player, self._maps = player, whole.games.maps
        self.envs = [make(maps=[number]) for number in self._maps] or [whole]
        self.panel = render.Panel(whole.games.shape)

    def scene(self, nth: int, insight: Insight | None = None) -> render.Scene:
        """The `nth` map as it stands."""
        env = self.envs[nth]
        scene = scene_of(env.snapshot(), insight, title=self._player, subtitle="own layout")
        if not self._maps:
            return scene
        moods = [render.Mood.GLAD] * nth + [scene.mood] + [None] * (len(self._maps) - nth - 1)
        badges = list(zip(map(str, self._maps), moods, strict=True))
        return replace(scene, subtitle=f"course {env.course}, map {self._maps[nth]}", badges=badges)


def open_window(otherwise: str) -> closing[render.Window]:
    """A window for a `with` block, or an error that ends with the advice `otherwise`."""
    window = render.Window()
    if not window.can_be_seen():
        window.close()
        raise InputError(f"there is no display to open a window on; {otherwise}")
    return closing(window)
