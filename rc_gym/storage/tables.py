"""Reading CSV files, as they were written or as a spreadsheet saved them again."""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rc_gym.errors import InputError

Row = TypeVar("Row")


def read_rows(
    path: Path, columns: Sequence[str], parse: Callable[[list[str]], Row]
) -> Iterator[Row]:
    """What `parse` makes of each line's cells under `columns`. It may raise a `ValueError`.

    Blank lines, further columns and the letter case of the first line are passed over.
    """
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = csv.reader(file)
        filled = (cells for cells in lines if "".join(cells).strip())
        try:
            header = [name.strip().lower() for name in next(filled, [])]
            places = [_place(column, header) for column in columns]
            for cells in filled:
                if len(cells) != len(header):
                    raise ValueError(f"{len(cells)} cells under {len(header)} columns")
                yield parse([cells[place].strip() for place in places])
        except (UnicodeDecodeError, csv.Error):
            raise InputError(f"{path}: not CSV in UTF-8; save it as that") from None
        except ValueError as error:
            raise InputError(f"{path}, line {lines.line_num or 1}: {error}") from None


def _place(column: str, header: list[str]) -> int:
    if header.count(column) == 1:
        return header.index(column)
    for separator, name in (";", "semicolons"), ("\t", "tabs"):
        if len(header) == 1 and separator in header[0]:
            raise ValueError(f"it has {name} between its cells; save it with commas")
    raise ValueError(f"it must name one column {column}" if header else "the file is empty")
