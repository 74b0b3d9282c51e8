"""An env's render modes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rc_gym.envs.games import Games
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array

if TYPE_CHECKING:
    from rc_gym.pictures.scenes import Painter

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 10}
MAX_FRAME_WIDTH = 4096


class Screen:
    """Shows games in one render mode. It starts pygame only for its first picture."""

    def __init__(self, mode: str | None, frame_width: int | None) -> None:
        if mode is not None and mode not in METADATA["render_modes"]:
            modes = ", ".join(map(repr, METADATA["render_modes"]))
            raise InputError(f"render_mode cannot be {mode!r}: it must be one of {modes}")
        if frame_width is not None and frame_width not in range(1, MAX_FRAME_WIDTH + 1):
            raise InputError(
                f"frame_width cannot be {frame_width!r}: it must be from 1 to {MAX_FRAME_WIDTH}"
            )
        self._mode, self._frame_width = mode, frame_width
        self._painter: Painter | None = None

    def show(self, games: Games, index: int, fps: int) -> Array | str | None:
        """Show the map that a game's observation describes, since pixels may stand in for that."""
        if self._mode is None:
            return None
        snapshot = games.snapshot(index, in_play=True)
        if self._mode == "ansi":
            return snapshot.text()
        if self._painter is None:
            from rc_gym.pictures.scenes import Painter

            self._painter = Painter(self._mode, fps)
        if self._mode == "human" and snapshot.steps == 0 and snapshot.maps_completed:
            self._painter.draw(games.snapshot(index))  # a person also wants the winning move
        frame = self._painter.draw(snapshot)
        if frame is None or self._frame_width is None:
            return frame
        return _resized(frame, int(self._frame_width))

    def close(self) -> None:
        if self._painter is not None:
            self._painter.close()
            self._painter = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self._mode, self._frame_width)


def _resized(frame: Array, width: int) -> Array:
    from PIL import Image

    height = max(1, round(frame.shape[0] * width / frame.shape[1]))
    return np.array(Image.fromarray(frame).resize((width, height), Image.Resampling.BOX))
