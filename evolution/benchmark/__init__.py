"""Timing every interface, at its usual size and at ten times it, beside its peers."""

from evolution.benchmark.suite import GROUPS, benchmark
from evolution.benchmark.timing import Timing

__all__ = ["GROUPS", "Timing", "benchmark"]
