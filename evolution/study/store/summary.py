"""`summary.csv`: a row for each finished population."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from evolution.study.store.names import check_name
from evolution.study.store.run_settings import (
    RUN_FILE,
    STUDY_FILE,
    SUMMARY_FILE,
    Condition,
    RunSettings,
    population_seed,
    run_path,
)
from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.storage.files import replacing
from rc_gym.storage.tables import read_rows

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
    """The rows, if there is a file."""
    if path.is_file():
        yield from read_rows(path, COLUMNS, _row)


def run_row(folder: Path, settings: RunSettings) -> Row | None:
    """A run's latest result, which is shorter than its goal while it is being extended."""
    match list(read_summary(folder / SUMMARY_FILE)):
        case []:
            return None
        case [row] if same_cell(row["seed"], settings.seed):
            return row | {"seed": settings.seed}
        case [_]:
            raise InputError(f"{folder / SUMMARY_FILE}: its row is not of the run in {RUN_FILE}")
    raise InputError(f"{folder / SUMMARY_FILE}: has several rows, and a run has one")


def study_rows(folder: Path, conditions: Mapping[str, Condition]) -> dict[tuple[str, int], Row]:
    """The latest result of each population of a study. A row of any other work is refused."""
    rows: dict[tuple[str, int], Row] = {}
    for row in read_summary(folder / SUMMARY_FILE):
        name, index = key = row["condition"], row["index"]
        condition = conditions.get(name)
        witnesses = [rows[key]] if key in rows else []
        with suppress(InputError):  # a matter for that run alone
            witnesses += read_summary(run_path(folder, name, index) / SUMMARY_FILE)
        if not (
            condition
            and index in condition.indices
            and same_cell(row["seed"], seed := population_seed(condition.seed, name, index))
            and row["tournaments"] <= condition.tournaments
            and not any(clash(row, other) for other in witnesses)
        ):
            raise InputError(
                f"{folder / SUMMARY_FILE}: its row for {name}, index {index}, is not of the study "
                f"in {STUDY_FILE}; keep each part's rows in its own folder"
            )
        if row["tournaments"] >= rows.get(key, row)["tournaments"]:
            rows[key] = row | {"seed": seed}
    return rows


def clash(one: Row, other: Row) -> bool:
    """Whether two rows cannot be of one population."""
    columns = COLUMNS if one["tournaments"] == other["tournaments"] else ["seed"]
    return not all(same_cell(one[column], other[column]) for column in columns)


def _row(cells: list[str]) -> Row:
    return {column: _value(column, text) for column, text in zip(COLUMNS, cells, strict=True)}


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
