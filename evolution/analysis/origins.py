"""What made a behaviour in each traced population: the file of that, and its table by condition."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from evolution.kernels.state import STAGES
from evolution.study.store.names import check_name
from evolution.study.store.summary import Row, same_cell
from rc_gym.errors import InputError
from rc_gym.storage.tables import read_rows

TRACE_FOLDER, ORIGINS_FILE = "trace", "origins.csv"
MAKERS = (*STAGES, "steps", "inheritance", "founder", "nobody")

_WHOLE = ("index", "seed", "tournaments", "map", "first_born", "source_born", "heirs", "sources")
_MAKERS = ("first_made_by", "source_made_by")
COLUMNS = ["condition", *_WHOLE, *_MAKERS, "genotypes", "inborn_share", "taught_share"]


def read_origins(folder: Path) -> list[Row]:
    """The rows in a trace's folder, if it has any."""
    path = folder / ORIGINS_FILE
    return list(read_rows(path, COLUMNS, _row)) if path.is_file() else []


def gather_origins(
    sources: Iterable[Path], summary: pd.DataFrame, problems: list[str]
) -> list[Row]:
    """The rows in the sources' own traces that are of the summary's results, each once."""
    results = summary[["condition", "index", "seed", "tournaments"]].to_dict("records")
    by_index = {(each["condition"], each["index"]): each for each in results}
    by_seed = {(each["condition"], each["seed"]): each for each in results}
    rows = {}
    for source in sources:
        try:
            stored = read_origins(source / TRACE_FOLDER)
        except InputError as error:
            problems.append(str(error))
            continue
        for row in stored:
            # A lone run's index is its place among the sources, and a spreadsheet rounds a seed.
            name = row["condition"]
            result = by_seed.get((name, row["seed"])) or by_index.get((name, row["index"]))
            if result and all(same_cell(row[key], result[key]) for key in ("seed", "tournaments")):
                rows[name, result["index"], row["map"]] = row
    return list(rows.values())


def _row(cells: list[str]) -> Row:
    row: Row = {}
    for column, text in zip(COLUMNS, cells, strict=True):
        if column == "condition":
            row[column] = check_name(text)
        elif column in _MAKERS and text in MAKERS:
            row[column] = text
        elif column not in _MAKERS and (text or column.endswith(("_born", "_share"))):
            row[column] = int(text) if text.isdecimal() else float(text) if text else None
        else:
            raise InputError(f"{column} cannot be {text!r:.40}")
    return row


def origins_table(rows: Iterable[Row]) -> pd.DataFrame:
    """By condition and map, in how many populations each maker made the first that has it."""
    table = pd.DataFrame(rows, columns=COLUMNS)
    order = {name: place for place, name in enumerate(table["condition"].unique())}
    groups = sorted(table.groupby(["condition", "map"]), key=lambda pair: order[pair[0][0]])
    return pd.DataFrame(
        {"condition": condition, "map": number} | _summed_up(group)
        for (condition, number), group in groups
    )


def _summed_up(group: pd.DataFrame) -> dict[str, Any]:
    kept = group[group["heirs"] > 0]
    return (
        {"populations": len(group)}
        | {maker: int((group["first_made_by"] == maker).sum()) for maker in MAKERS}
        | {"kept": len(kept)}
        | {"kept_from_first": int((kept["source_born"] == kept["first_born"]).sum())}
        | {name: group[name].astype(float).mean() for name in ("inborn_share", "taught_share")}
    )


def in_words(table: pd.DataFrame) -> str:
    """`origins_table` for a terminal, without the makers that made nothing."""
    shown = table.drop(columns=[maker for maker in MAKERS if not table[maker].any()])
    shares = ["inborn_share", "taught_share"]
    shown[shares] = shown[shares].map("{:.0%}".format, na_action="ignore").fillna("-")
    shown = shown.rename(columns=lambda name: name.removesuffix("_share").replace("_", " "))
    return f"What made the first animat that wins the map:\n\n{shown.to_string(index=False)}"
