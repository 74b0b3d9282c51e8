"""Agents of any kind on the same unseen courses, with how each came to be."""

from evolution.comparison.results import Comparison, compare

__all__ = ["Comparison", "compare"]
