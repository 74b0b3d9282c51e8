"""Animats for RC+, and their evolution with transcription errors and imitation."""

from evolution.animat import Animat
from evolution.config import Config
from evolution.population import Population

__all__ = ["Animat", "Config", "Population"]
