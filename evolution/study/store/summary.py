"""`summary.csv`: a row for each finished population."""

import csv
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evolution.study.store.run_settings import check_name
from evolution.study.store.settings_files import blaming
from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.storage.files import replacing

MAP_NUMBERS = range(1, MAPS + 1)


def per_map(*stems: str) -> list[str]:
    return [f"{stem}_{number}" for stem in stems for number in MAP_NUMBERS]


COUNTS = ["index", "seed", "tournaments", "highest_map"]
TIMES = per_map("reached", "achieved")
RATES = per_map("champion", "population", "genotype", "population_raft", "genotype_raft")
AGREEMENTS = ["agreement_before", "agreement_after"]
COLUMNS = ["condition", *COUNTS, *TIMES, *RATES, *AGREEMENTS]

Row = dict[str, Any]
"""The values of `COLUMNS`. An empty cell is None."""


def csv_line(values: Iterable[str | float | None]) -> bytes:
    """No cell needs quotes, since no condition's name has a comma or a quote."""
    return (",".join(map(_text, values)) + "\n").encode()


def _text(value: str | float | None) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.9g}"
    return "" if value is None else str(value)


def summary_line(row: Row) -> bytes:
    return csv_line(row[column] for column in COLUMNS)


def write_summary(path: Path, lines: Iterable[bytes]) -> None:
    with replacing(path) as file:
        file.write(csv_line(COLUMNS))
        file.writelines(lines)


def read_summary(path: Path) -> Iterator[Row]:
    """The checked rows, if there is a file. Blank lines and further columns are passed over."""
    if not path.is_file():
        return
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = csv.reader(file)
            filled = (cells for cells in lines if "".join(cells).strip())
            header = [name.strip().lower() for name in next(filled, [])]
            for column in COLUMNS:
                if header.count(column) != 1:
                    raise InputError(
                        f"{path}: a summary has commas between its cells and, in its first line, "
                        f"one column named {column}"
                    )
            for cells in filled:
                with blaming(f"{path}, line {lines.line_num}"):
                    if len(cells) != len(header):
                        raise InputError(f"{len(cells)} cells under {len(header)} columns")
                    named = dict(zip(header, map(str.strip, cells), strict=True))
                    row = {column: _value(column, named[column]) for column in COLUMNS}
                yield row
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path}: not CSV in UTF-8; save it as that") from None


def _value(column: str, text: str) -> str | float | None:
    if column == "condition":
        return check_name(text)
    if not text and (column in TIMES or column in AGREEMENTS):
        return None
    whole = column in COUNTS or column in TIMES
    highest = MAP_NUMBERS[-1] if column == "highest_map" else 2**63 - 1 if whole else 1
    try:
        number = int(text) if whole and text.isdecimal() else float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= highest or (whole and number % 1):
        raise InputError(f"{column} cannot be {text!r:.40}")
    return int(number) if whole else number


def same_cell(one: str | float | None, other: str | float | None) -> bool:
    """Equal but for a spreadsheet's rounding: it saves a long seed as `1.63127E+14`."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-5)
    return one == other
