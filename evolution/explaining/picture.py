"""An explanation as a figure: a table of icons, then bars for the weights that matter."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from evolution.explaining.findings import RARE, Findings, percent
from evolution.explaining.situations import Conduct, Situation
from evolution.words import OBJECTS, kind_name
from rc_gym.heat_maps import InlineFigure
from rc_gym.kernels.world.rules import GRASS, WATER
from rc_gym.pictures.renderer import render

# All lengths are in inches, from the top left.
_ICON, _PITCH, _ROW, _LINE, _MARGIN = 0.28, 0.34, 0.4, 0.22, 0.25
_LETTER, _GAP, _DPI = 0.075, 0.25, 130
_INK, _MUTED, _BAND, _MARK = "#222222", "#707070", "#f2f4f6", "#ffe27a"
_DRAWN, _REPELLED, _BAR = "#1b8a6b", "#c8553d", "#9db4c8"
_RESULTS = {"raft": render.Thing.RAFT | render.Thing.WATER, "bridge": render.Thing.BRIDGE}


class _Page:
    """A figure that is written from top to bottom."""

    def __init__(self, width: float) -> None:
        self.figure, self.width, self.y = InlineFigure(dpi=_DPI), width, _MARGIN
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def text(self, x: float, words: str, colour: str = _INK, **style: Any) -> None:
        style.setdefault("size", 9)
        self._axes.text(x, self.y, words, color=colour, va="center", parse_math=False, **style)

    def paragraph(self, words: str, colour: str = _INK, **style: Any) -> None:
        letter = _LETTER * style.get("size", 9) / 9 * (1.1 if "weight" in style else 0.92)
        for line in textwrap.wrap(words, int((self.width - 2 * _MARGIN) / letter)):
            self.text(_MARGIN, line, colour, **style)
            self.y += _LINE

    def box(self, x: float, width: float, height: float, colour: str, down: float = 0) -> None:
        corner = x, self.y + down - height / 2
        self._axes.add_patch(Rectangle(corner, width, height, color=colour, linewidth=0, zorder=0))

    def icons(self, x: float, kinds: Sequence[int], unmarked: Sequence[int] | None = None) -> float:
        """Draw a row of icons, and mark those that the other animat lacks. Returns its end."""
        for kind in kinds:
            if unmarked is not None and kind not in unmarked:
                self.box(x - (_PITCH - _ICON) / 2, _PITCH, _PITCH, _MARK)
            extent = x, x + _ICON, self.y + _ICON / 2, self.y - _ICON / 2
            self._axes.imshow(render.icon(kind, 96), extent=extent, aspect="auto", zorder=1)
            x += _PITCH
        return x

    def finish(self) -> Figure:
        self._axes.set(xlim=(0, self.width), ylim=(self.y, 0))
        self.figure.set_size_inches(self.width, self.y)
        return self.figure


def draw(found: Findings) -> Figure:
    shown = found.shown_situations
    conducts = [conduct for situation in shown for conduct in situation.conducts]

    def widest(width_of: Callable[[Conduct], float]) -> float:
        return max([1.0, *map(width_of, conducts)])

    widths = {
        "carrying": 3 * _PITCH - _GAP / 2,
        "standing on": 0.85,
        "animat": _LETTER * max(6, *map(len, map(_short, found.names))),
        "arises in": 1.0,
        "is attracted by": widest(lambda conduct: _PITCH * len(conduct.attracts)),
        "is repelled by": widest(lambda conduct: _PITCH * len(conduct.repels)),
        "its hands": widest(_hands_width),
    }
    if not found.is_pair:
        del widths["animat"]
    lefts, x = {}, _MARGIN
    for name, width in widths.items():
        lefts[name], x = x, x + width + _GAP
    page = _Page(max(x, 8.0))

    title = "Where {} and {} differ" if found.is_pair else "What {} does"
    page.paragraph(title.format(*found.names), size=12, weight="bold")
    page.y += 0.05
    for line in *found.success_lines(), found.situations_line():
        page.paragraph(line)
    if shown:
        _situations(page, found, lefts)
        _key(page, found)
    _weights(page, found)
    return page.finish()


def _situations(page: _Page, found: Findings, lefts: dict[str, float]) -> None:
    page.y += 0.15
    for name, left in lefts.items():
        colour = {"is attracted by": _DRAWN, "is repelled by": _REPELLED}.get(name, _INK)
        page.text(left, name, colour, weight="bold")
    page.y += 0.35
    rows = len(found.names)
    for nth, situation in enumerate(found.shown_situations):
        if nth % 2 == 0:
            page.box(_MARGIN / 2, page.width - _MARGIN, rows * _ROW, _BAND, (rows - 1) * _ROW / 2)
        page.y += (rows - 1) * _ROW / 2
        if not situation.carried:
            page.text(lefts["carrying"], "nothing", _MUTED)
        page.icons(lefts["carrying"], [item for item in OBJECTS if item & situation.carried])
        page.icons(lefts["standing on"], [situation.underfoot])
        page.y -= (rows - 1) * _ROW / 2
        for index, name in enumerate(found.names):
            if found.is_pair:
                page.text(lefts["animat"], _short(name))
            _conduct(page, situation, index, lefts)
            page.y += _ROW


def _conduct(page: _Page, situation: Situation, index: int, lefts: dict[str, float]) -> None:
    conduct, other = situation.conducts[index], situation.conducts[index - 1]
    share = situation.shares[index]
    often = f"{percent(share)} of plays" if share else "no play"
    page.text(lefts["arises in"], often, _INK if share >= RARE else _MUTED)
    for column, kinds, theirs in (
        ("is attracted by", conduct.attracts, other.attracts),
        ("is repelled by", conduct.repels, other.repels),
    ):
        page.icons(lefts[column], kinds, theirs)
        if conduct.moves and not kinds:
            page.text(lefts[column], "nothing", _MUTED)
    x = lefts["its hands"]
    for verb, items, theirs in (
        ("pick up", conduct.picks_up, other.picks_up),
        ("put down", conduct.puts_down, other.puts_down),
    ):
        if items:
            page.text(x, verb)
            x = page.icons(x + _LETTER * len(verb) + 0.04, items, theirs) + 0.04
    if conduct.on_water in _RESULTS:
        page.text(x, "→")
        page.text(page.icons(x + 0.2, [_RESULTS[conduct.on_water]]), f"a {conduct.on_water}")
    elif conduct.on_water:
        page.text(x, "→ it drowns" if conduct.puts_down else "do nothing: it drowns", _REPELLED)


def _hands_width(conduct: Conduct) -> float:
    acts = conduct.picks_up, conduct.puts_down
    return sum(0.7 + _PITCH * len(items) for items in acts if items) + 1.3 * bool(conduct.on_water)


def _key(page: _Page, found: Findings) -> None:
    page.y += 0.05
    x = _MARGIN
    for kind in GRASS, WATER, *(kind for kind in OBJECTS if kind != WATER):
        x, name = page.icons(x, [kind]), kind_name(kind)
        page.text(x, name, _MUTED)
        x += _LETTER * len(name) + 0.15
    if found.is_pair:
        page.box(x, _ICON, _ICON, _MARK)
        page.text(x + _PITCH, "only one of the two", _MUTED)
    page.y += 0.32
    page.paragraph(
        "An animat walks toward what attracts it, around what repels it, and over all else, water "
        "too. Where both columns are blank, its hands act or the map ends before it moves. "
        "Small icons together are a pile.",
        _MUTED,
    )


def _weights(page: _Page, found: Findings) -> None:
    page.y += 0.2
    title = "The weights that make the difference" if found.is_pair else "The weights that matter"
    page.paragraph(title, size=10, weight="bold")
    page.paragraph(found.weights_line())
    if not found.shown_weights:
        return
    page.y += 0.1
    whole = found.success[found.tested]
    bars = [("no change", "", sum(whole), _DRAWN)]
    for test in found.shown_weights:
        change = f"from {test.value:.2f} to {test.tried:.{2 * found.is_pair}f}"
        bars.append((test.name.replace("->", "→"), change, sum(test.success), _BAR))
    left = _MARGIN + _LETTER * max(len(name) for name, *_ in bars) + 1.4
    length = page.width - left - 1.3
    for name, change, won, colour in bars:
        page.text(_MARGIN, name)
        page.text(left - 0.12, change, _MUTED, ha="right")
        page.box(left, length, 0.15, _BAND)
        page.box(left, length * won / len(whole), 0.15, colour)
        page.text(left + length + 0.08, f"{won:.2f} maps won")
        page.y += _LINE


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"…{name[-23:]}"
