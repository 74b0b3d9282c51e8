"""A trace's folder."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from evolution.analysis.origins import COLUMNS, ORIGINS_FILE
from evolution.study.store.run_settings import FREE_TO_CHANGE, RunSettings
from evolution.study.store.summary import Row, csv_line
from evolution.tracing.findings import Findings, Trace
from evolution.tracing.pedigree import newick, standard_csv
from rc_gym.errors import InputError
from rc_gym.storage.files import replacing
from rc_gym.storage.folders import Work
from rc_gym.storage.held_files import once_free
from rc_gym.storage.settings import as_stored, check_same, write_table

FIGURE_FILE = "trace.png"
_TRACE = Work("trace.toml", 1)


def check_folder(folder: Path, conditions: Mapping[str, RunSettings]) -> None:
    """Refuse a folder that holds anything but a trace of the same work."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):  # said now, not after the replay
        raise InputError(f"{nearest} is not a folder that can be written to; choose another --out")
    if _TRACE.holds(folder):
        match _TRACE.read(folder):
            case {"of": dict(stored)} if stored.keys() == conditions.keys():
                with suppress(InputError, TypeError):
                    for name, ours in conditions.items():
                        theirs = type(ours)(**as_stored(RunSettings, stored[name]))
                        check_same(folder, theirs, ours, FREE_TO_CHANGE)
                    return
        raise InputError(f"{folder} holds the trace of other work; choose another --out")


def mark_folder(folder: Path, conditions: Mapping[str, RunSettings]) -> None:
    tables = {
        name: {
            key: value for key, value in each.table().items() if key != "from" and value is not None
        }
        for name, each in conditions.items()
    }
    write_table(folder / _TRACE.file, {"format": _TRACE.format, "of": tables})


def origin_row(name: str, index: int, found: Findings) -> Row:
    first, source = found.first, found.sources[0].origin if found.sources else None
    inborn, taught, _ = found.passing["share"].round(4).tolist()
    return {
        "condition": name,
        "index": index,
        "seed": found.config.seed,
        "tournaments": found.tournaments,
        "map": found.map,
        "first_born": first.tournament if first else None,
        "source_born": source.tournament if source else None,
        "heirs": found.heirs,
        "sources": found.source_count,
        "first_made_by": first.made_by if first else "nobody",
        "source_made_by": source.made_by if source else "nobody",
        "genotypes": int(found.counts["genotypes"].iloc[-1]),
        "inborn_share": inborn,
        "taught_share": taught,
    }


def write_origins(folder: Path, rows: Iterable[Row]) -> None:
    with replacing(folder / ORIGINS_FILE) as file:
        file.write(csv_line(COLUMNS))
        file.writelines(csv_line(row[column] for column in COLUMNS) for row in rows)


def write_trace(folder: Path, trace: Trace) -> None:
    """A file that this trace has no use for is removed, lest it pass for a part of it."""
    births, root = trace.births, trace.config.population_size + trace.tournaments
    files = {
        "trace.txt": f"{trace!r}\n".encode(),
        FIGURE_FILE: trace.picture("png"),
        "trace.pdf": trace.picture("pdf"),
        "births.csv": standard_csv(births, root),
        "teachers.nwk": newick(births, "teacher").encode() * bool(births["teacher"].count()),
        "parents.nwk": newick(births, "winner").encode(),
        "counts.csv": trace.counts.to_csv(lineterminator="\n").encode(),
    }
    for name, content in files.items():
        if content:
            with replacing(folder / name) as file:
                file.write(content)
        elif (folder / name).exists():
            once_free(folder / name, (folder / name).unlink)
