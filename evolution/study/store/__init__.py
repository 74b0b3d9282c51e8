"""The files of runs and studies."""
