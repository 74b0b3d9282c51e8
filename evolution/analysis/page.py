"""The report's folder: a page that holds everything, and each figure and table as a file too."""

import base64
import io
import json
import math
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from rc_gym.options import brief
from rc_gym.storage.files import Table, read_text, replacing
from rc_gym.storage.folders import Work, claiming
from rc_gym.storage.held_files import once_free

PAGE_FILE = "index.html"
_KINDS = {"svg": "svg+xml", "webp": "webp"}
_LINE_TO = re.compile(rb"\nL (-?\d+\.\d)\d* (-?\d+\.\d)\d* ")
"""A point of a line in an SVG. A tenth of a point is exact enough for the page."""


def _read_listing(path: Path) -> Table:
    """A report's list of its files. Any other file of that name gives nothing."""
    with suppress(ValueError, RecursionError):
        match json.loads(read_text(path)):
            case {"files": list()} as listing:
                return dict(listing)
    return {}


_REPORT = Work("report.json", 1, _read_listing)


class Page:
    """Gathers a report in memory, so that a failure leaves the last one as it was."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._earlier_files()  # so that other work is refused before any figure is drawn
        self._files: dict[str, bytes] = {}
        self.tables: dict[str, pd.DataFrame] = {}

    def add_figure(self, name: str, figure: Figure) -> None:
        # Saving would lay it out for each kind of file, and draw it once more to do so.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)
        # Without dates, the same data give the same bytes.
        for kind, undated in ("pdf", {"CreationDate": None}), ("svg", {"Date": None}):
            file = io.BytesIO()
            figure.savefig(file, format=kind, metadata=undated)
            self._files[f"{name}.{kind}"] = file.getvalue()

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        """Add a table, unless it is empty. Its only text of the user's is checked names."""
        if len(table):
            self.tables[name] = table
            text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
            self._files[f"{name}.csv"] = text.encode()

    def has_figure(self, name: str) -> bool:
        return f"{name}.svg" in self._files

    def add_file(self, name: str, content: bytes) -> None:
        self._files[name] = content

    def write(self, **facts: Any) -> Path:
        """Write the folder, and return the page's path."""
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"number": _number, "p_value": _p_value, "brief": brief}
        templates.tests["known"] = pd.notna
        tables = {name: table.to_dict("records") for name, table in self.tables.items()}
        templates.globals |= {"tables": tables, "files": self._files, "embed": embed, **facts}
        page = templates.get_template("report.html").render(version=version("rc-gym"))
        self._files[PAGE_FILE] = page.encode()

        listing = json.dumps({"format": _REPORT.format, "files": sorted(self._files)}, indent=1)
        with claiming(self._folder):
            stale = [name for name in self._earlier_files() if name not in self._files]
            for path in list(self._folder.iterdir()):
                if path.name in stale:
                    once_free(path, path.unlink)
            # The list goes first, so that the next report knows a stopped one's files as its own.
            for name, content in ({_REPORT.file: listing.encode()} | self._files).items():
                with replacing(self._folder / name) as file:
                    file.write(content)
        return self._folder / PAGE_FILE

    def _earlier_files(self) -> list[str]:
        files = _REPORT.read(self._folder)["files"] if _REPORT.holds(self._folder) else []
        return list(map(str, files))


def embed(picture: bytes, kind: str) -> str:
    """An SVG or WebP picture as an address that holds it."""
    if kind == "svg":
        picture = _LINE_TO.sub(rb"L\1 \2", picture)
    return f"data:image/{_KINDS[kind]};base64,{base64.b64encode(picture).decode()}"


def _number(value: float, form: str = ",.0f") -> str:
    if math.isnan(value):
        return "\N{EN DASH}"
    # "z" drops the sign of a number that rounds to zero.
    signed, form = form.startswith("+"), form.removeprefix("+")
    return format(value, "+" * signed + "z" + form).replace("-", "\N{MINUS SIGN}")


def _p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else _number(p, ".5f" if p < 0.1 else ".4f")
