"""Frames on the screen, and keys from the keyboard."""

import math
import os
import sys
import time

import pygame

from render.colours import PAGE
from render.panel import Frame, surface_of

CLOSE = "close"
"""What `Window.key` gives when the window's close button is pressed."""

_SWITCHES = pygame.K_SPACE, pygame.K_RETURN
"""Keys that act once however long they are held."""

_DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"


class Window:
    """The one window of this process. It opens with the first frame, and can be resized."""

    def __init__(self) -> None:
        self._picture: pygame.Surface | None = None
        self._keys_down: set[int] = set()

    @staticmethod
    def can_be_seen() -> bool:
        """Whether there is a display. Without one, SDL just draws into memory."""
        if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
            return False  # asking SDL would make Wayland's library print an error of its own
        try:
            pygame.display.init()
        except pygame.error:
            return False
        return pygame.display.get_driver() not in ("dummy", "offscreen", "evdev")

    def show(self, frame: Frame, title: str) -> None:
        picture = surface_of(frame)
        pygame.display.init()
        pygame.display.set_caption(title)
        if self._picture is None or pygame.display.get_surface() is None:
            desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(0.9)
            place = picture.get_rect()
            size = place.size if place.fit(desktop).width > place.width else place.fit(desktop).size
            if pygame.display.get_driver() == "x11":
                # Else SDL swaps the new window for an OpenGL one: it flickers, and keys get lost.
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            pygame.display.set_mode(size, pygame.RESIZABLE)
            pygame.key.set_repeat(300, 70)
        self._picture = picture
        self._repaint()

    def key(self, until: float = math.inf) -> str | None:
        """The name of the next key pressed, or None if `time.monotonic()` reaches `until` first."""
        while True:
            # Short waits let Python see a Ctrl-C.
            left = round(1000 * min(until - time.monotonic(), 0.1))
            event = pygame.event.wait(left) if left > 0 else pygame.event.poll()
            if event.type == pygame.QUIT:
                return CLOSE
            if event.type == pygame.KEYUP:
                self._keys_down.discard(event.key)
            if event.type == pygame.KEYDOWN and not self._is_unwanted_repeat(event.key):
                self._keys_down.add(event.key)
                return pygame.key.name(event.key)
            if event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED):
                self._repaint()
            if event.type == pygame.NOEVENT and left <= 0:
                return None

    def close(self) -> None:
        self._picture = None
        self._keys_down.clear()
        pygame.display.quit()

    def _is_unwanted_repeat(self, key: int) -> bool:
        """A timer repeats a key until its release is read, which a busy program does late."""
        pygame.event.pump()
        return key in self._keys_down and (key in _SWITCHES or not pygame.key.get_pressed()[key])

    def _repaint(self) -> None:
        screen, picture = pygame.display.get_surface(), self._picture
        assert screen is not None and picture is not None
        place = picture.get_rect().fit(screen.get_rect())
        if place.size != picture.get_size():
            picture = pygame.transform.smoothscale(picture, place.size)
        screen.fill(PAGE)
        screen.blit(picture, place)
        pygame.display.flip()
