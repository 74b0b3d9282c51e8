"""Runs and studies on disk: planning them, running them without loss, and reading them back."""
