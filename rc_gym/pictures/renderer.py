"""The one import of `render`, a name so plain that another module may have taken it."""

import importlib.util
from pathlib import Path

from rc_gym.errors import InputError

# Looking before importing spares the user a run of their own `render.py`.
if spec := importlib.util.find_spec("render"):
    found = Path(spec.origin or next(iter(spec.submodule_search_locations or ())))
    if found.name != "__init__.py" or not found.with_name("sprites.py").is_file():
        raise InputError(f"{found}: hides rc-gym's own `render` package; rename or uninstall it")

import render

__all__ = ["render"]
