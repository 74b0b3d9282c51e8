"""The report's folder: a page that holds everything, and each figure and table as a file too."""

import base64
import io
import json
import math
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
        self._tables: dict[str, list[dict[Any, Any]]] = {}

    def add_figure(self, name: str, figure: Figure) -> None:
        # Without dates, the same data give the same bytes.
        for kind, undated in ("pdf", {"CreationDate": None}), ("svg", {"Date": None}):
            file = io.BytesIO()
            figure.savefig(file, format=kind, metadata=undated)
            self._files[f"{name}.{kind}"] = file.getvalue()
            figure.set_layout_engine(None)  # Laying out takes half the time, so do it once.

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        """Add a table, unless it is empty. Its only text of the user's is checked names."""
        if len(table):
            self._tables[name] = table.to_dict("records")
            text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
            self._files[f"{name}.csv"] = text.encode()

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
        templates.globals |= {"tables": self._tables, "files": self._files, "embed": self._embed}
        page = templates.get_template("report.html").render(version=version("rc-gym"), **facts)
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

    def _embed(self, name: str) -> str:
        """A picture as an address that holds it."""
        kind = "gif" if name.endswith(".gif") else "svg+xml"
        return f"data:image/{kind};base64,{base64.b64encode(self._files[name]).decode()}"


def _number(value: float, form: str = ",.0f") -> str:
    if math.isnan(value):
        return "\N{EN DASH}"
    # "z" drops the sign of a number that rounds to zero.
    signed, form = form.startswith("+"), form.removeprefix("+")
    return format(value, "+" * signed + "z" + form).replace("-", "\N{MINUS SIGN}")


def _p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else _number(p, ".5f" if p < 0.1 else ".4f")
