"""How figures look: one colour per condition, axes that fit a paper's page, names as plain text."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, cast

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from evolution.config import CONTROLS, PUBLISHED_STRATEGIES
from evolution.study.store.summary import MAP_NUMBERS

PAGE_INCHES = 7.2
INK = "#222222"
_TITLE_LETTERS = 78
"""About so many fit across a page."""
_MOST_LINES = 6

Style = dict[str, Any]
"""Keywords for a line, a marker or a bar."""


class Look(NamedTuple):
    """What tells a condition from the others, in colour and in grey."""

    colour: str
    marker: str
    dashes: Any

    def line(self) -> Style:
        return {"color": self.colour, "linestyle": self.dashes}

    def point(self) -> Style:
        return {"color": self.colour, "marker": self.marker, "linestyle": "none"}


# Okabe and Ito's colours with grey for yellow, then four of Paul Tol's.
_COLOURS = [
    *("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"),
    *("#000000", "#888888", "#56B4E9"),
    *("#882255", "#332288", "#999933", "#44AA99"),
]
_DASHES = ["-"] * 5 + [(0, (4, 1.5))] * 3 + [(0, (1, 1))] * 2 + [(0, (5, 1, 1, 1))] * 2
VALUE_DASHES = [*dict.fromkeys(_DASHES), (0, (2, 1)), (0, (8, 2))]
"""For the conditions of a series, which share a colour."""
LOOKS = [Look(*parts) for parts in zip(_COLOURS, "os^DvPX<>ph*", _DASHES, strict=True)]


def looks_of(names: Sequence[str]) -> dict[str, Look]:
    """A look for each condition. One that is named after a strategy has the same in any report."""
    usual = dict(zip(PUBLISHED_STRATEGIES + CONTROLS, LOOKS, strict=False))
    taken = {name: usual[name] for name in names if name in usual}
    # Beside the usual conditions, the others start with the looks that none of those can have.
    order = LOOKS[len(usual) :] + LOOKS[: len(usual)] if taken else LOOKS
    free = itertools.cycle([look for look in order if look not in taken.values()])
    return {name: taken.get(name) or next(free) for name in names}


def styled() -> AbstractContextManager[None]:
    """The settings under which figures must be both made and saved."""
    return matplotlib.rc_context(
        {
            "text.parse_math": False,
            "text.usetex": False,
            "font.size": 8,
            "figure.labelsize": 8,
            "axes.titlesize": 8.5,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "axes.titley": 1.0,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "axes.grid": True,
            "axes.grid.axis": "y",
            "axes.axisbelow": True,
            "axes.formatter.useoffset": False,
            "grid.color": "#e6e6e6",
            "grid.linewidth": 0.5,
            "lines.linewidth": 1.2,
            "lines.markersize": 4,
            "legend.frameon": False,
            "hatch.linewidth": 0.6,
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "svg.hashsalt": "rc-gym",
        }
    )


def panels(
    count: int, columns: int = 3, height: float = 2.0, shared: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure as wide as a page, with `count` panels in rows that are `height` inches high."""
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    figure = Figure(figsize=(PAGE_INCHES, rows * height + 0.3), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    if shared:
        for place, panel in enumerate(axes[1:], 1):
            panel.sharex(axes[0])
            panel.sharey(axes[0])
            panel.tick_params(labelleft=place % columns == 0)
    return figure, axes


def condition_panels(
    names: Sequence[str], columns: int, height: float
) -> tuple[Figure, list[Axes]]:
    """Panels with shared axes, in fewer columns if a word of their titles needs the room."""
    longest = max(len(word) for name in names for word in _words(name))
    columns = min(columns, _TITLE_LETTERS // longest)
    lines = max(label(name, _TITLE_LETTERS // columns).count("\n") for name in names)
    return panels(len(names), columns, height + 0.14 * lines, shared=True)


def label(name: str, width: int = 26) -> str:
    """A name on a few lines, which break only between words and at `+`, `=` and `,`."""
    lines: list[str] = []
    for word in _words(name):
        if lines and len(lines[-1] + word) <= width:
            lines[-1] += word
        else:
            lines.append(word)
    return "\n".join(map(str.strip, lines[:_MOST_LINES])) + "…" * (len(lines) > _MOST_LINES)


def _words(name: str) -> list[str]:
    return [
        word if len(word) <= _TITLE_LETTERS else word[: _TITLE_LETTERS - 1] + "…"
        for word in re.split(r"(?<=.)(?=\+)|(?<=[=, ])(?=\S)", name)
    ]


def entitle(panel: Axes, name: str, populations: int) -> None:
    """Head a condition's panel with its name and its number of populations."""
    columns = cast(SubplotSpec, panel.get_subplotspec()).get_gridspec().ncols
    panel.set_title(f"{label(name, _TITLE_LETTERS // columns)}\nn = {populations}")


def legend(figure: Figure, entries: Mapping[str, Artist]) -> None:
    """Add a legend above the panels, and the room that it takes."""
    labels = [label(name, 34) for name in entries]
    lines = [text.split("\n") for text in labels]
    widest = max(len(line) for text in lines for line in text)
    rows = math.ceil(len(labels) / (112 // (widest + 7)))
    columns = math.ceil(len(labels) / rows)
    figure.legend(entries.values(), labels, loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.17 * rows * max(map(len, lines)))


def key(**style: Any) -> Line2D:
    """A legend's sample of a line or a marker."""
    style.setdefault("color", INK)
    return Line2D([], [], **style)


def show_counts(axis: Axis) -> None:
    """Tick an axis with whole numbers such as 500k and 2M."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter(EngFormatter(sep=""))


def show_percent(panel: Axes) -> None:
    """Give the vertical axis the range of a share."""
    panel.set_ylim(-0.03, 1.03)
    panel.yaxis.set_major_formatter(percent)


def percent(share: float, _position: float) -> str:
    """A tick's label for a share."""
    return f"{round(share * 100, 6):zg}%"


def show_maps(panel: Axes, last_map: int = MAP_NUMBERS[-1]) -> None:
    """Give the horizontal axis a place for each map."""
    panel.set(xticks=MAP_NUMBERS[:last_map], xlim=(0.5, last_map + 0.5))
