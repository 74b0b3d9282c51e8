"""Searches for a good animat that need no tournament: MAP-Elites, and blind chance."""

from evolution.searching.folders import search

__all__ = ["search"]
