"""Files of named arrays, which hold no pickles."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rc_gym.baselines.training_settings import FORMAT, check_format
from rc_gym.errors import InputError
from rc_gym.storage.files import replacing

Arrays = dict[str, NDArray[Any]]
MAX_BYTES = 1 << 29


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **arrays)


def read_arrays(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            fits = sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) <= MAX_BYTES
            arrays = {name: np.asarray(archive[name]) for name in archive} if fits else {}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: damaged, since it is not an archive of plain arrays") from None
    if not fits:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
    check_format(arrays.pop("format", np.array(None)).tolist(), path)
    return arrays
