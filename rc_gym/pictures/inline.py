"""Pictures that show themselves in a notebook."""

import base64
import sys


def in_notebook() -> bool:
    """Whether this code runs in a Jupyter kernel, whose output can hold pictures."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def show_gif(gif: bytes) -> None:
    """Put a GIF in the output of the notebook's cell."""
    # Not every front end takes image/gif, but all take HTML.
    html = f'<img alt="a replay" src="data:image/gif;base64,{base64.b64encode(gif).decode()}">'
    output = {"text/html": html, "text/plain": "<a replay; for a window, use rcplus watch>"}
    sys.modules["IPython.display"].display(output, raw=True)
