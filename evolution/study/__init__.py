"""Runs and studies on disk: planning them, running them without loss, and reading them back."""

from evolution.study.evolving import evolve
from evolution.study.store.saved import load_population
from evolution.study.studying import run_study

__all__ = ["evolve", "load_population", "run_study"]
