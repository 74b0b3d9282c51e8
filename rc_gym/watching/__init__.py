"""Agents on show, in a window or as a GIF."""

from rc_gym.watching.viewing import watch

__all__ = ["watch"]
