"""Taking `history.csv` back to where its checkpoint goes on from."""

import logging
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from evolution.config import Config
from evolution.records import record_dtype
from evolution.study.store.summary import csv_line
from rc_gym.errors import InputError
from rc_gym.storage.files import replacing
from rc_gym.storage.held_files import once_free
from rc_gym.storage.tables import read_rows

_BLOCK = 1 << 20


def begin_history(path: Path, config: Config) -> tuple[int, int]:
    """Write a history with no record. Returns its size and checksum."""
    header = csv_line(record_dtype(config).names or ())
    with replacing(path) as file:
        file.write(header)
    return len(header), zlib.crc32(header)


def rewind_history(path: Path, config: Config, held: int, size: int, crc: int) -> tuple[int, int]:
    """Leave the `size` bytes that record `held` tournaments. Returns the size and the checksum."""
    if path.is_file() and _crc(path, size) == crc:
        if path.stat().st_size > size:
            once_free(path, lambda: os.truncate(path, size))
        return size, crc
    try:
        lines = list(_as_written(path, config, held)) if path.is_file() else []
        if len(lines) <= 1:
            logging.getLogger("rc_gym").warning(
                "%s has lost its records, and starts again after tournament %d.", path, held
            )
            return begin_history(path, config)
        if zlib.crc32(b"".join(lines)) != crc:
            raise InputError(f"{path}: not the history that its checkpoint has; put that back")
    except InputError as error:
        raise InputError(f"{error}; or delete it, to go on without the records so far") from None
    with replacing(path) as file:
        file.writelines(lines)
    return size, crc


def _as_written(path: Path, config: Config, held: int) -> Iterator[bytes]:
    """The lines up to a tournament, as they were before another program saved them."""
    dtype = record_dtype(config)
    names = dtype.names or ()
    yield csv_line(names)
    if held < config.record_interval or not path.stat().st_size:
        return
    for row in read_rows(path, names, lambda cells: [float(cell or "nan") for cell in cells]):
        if row[0] > held:
            return
        whole = (dtype[name].kind == "i" for name in names)
        yield csv_line(
            f"{x:.0f}" if is_whole else x for x, is_whole in zip(row, whole, strict=True)
        )
        if row[0] + config.record_interval > held:
            return  # the next line may be half written


def _crc(path: Path, size: int) -> int:
    """The checksum of a file's first `size` bytes."""
    crc = 0
    with path.open("rb") as file:
        for start in range(0, size, _BLOCK):
            crc = zlib.crc32(file.read(min(_BLOCK, size - start)), crc)
    return crc
