"""NumPy archives of named arrays. They hold no pickle, and the same arrays give the same bytes."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rc_gym.errors import InputError
from rc_gym.storage.files import DamagedError, check_format, replacing

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Archive:
    """One kind of archive."""

    what: str
    """What such a file is, in words that follow "not"."""
    format: int
    max_megabytes: int
    compressed: bool = False

    def write(self, path: Path, arrays: Mapping[str, ArrayLike]) -> None:
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in {"format": np.int64(self.format), **arrays}.items():
                entry = zipfile.ZipInfo(f"{name}.npy")  # dated 1980, whenever it is written
                entry.create_system = 3  # and marked as from Unix, wherever
                entry.compress_type = zipfile.ZIP_DEFLATED * self.compressed
                with archive.open(entry, "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    def read(self, path: Path) -> Arrays:
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    if (
                        sum(each.file_size for each in archive.infolist()) >> 20
                        >= self.max_megabytes
                    ):
                        raise InputError(
                            f"{path}: larger than the limit of {self.max_megabytes} MB"
                        )
                    # Reading a member whole is what verifies its checksum.
                    arrays = {
                        name.removesuffix(".npy"): np.lib.format.read_array(
                            io.BytesIO(archive.read(name)), allow_pickle=False
                        )
                        for name in archive.namelist()
                    }
                check_format(arrays.pop("format").item(), self.format, path)
            except InputError:
                raise
            except Exception:  # zipfile and NumPy answer damage with a dozen kinds of error
                raise self.damaged(path) from None
        return arrays

    def damaged(self, path: Path) -> DamagedError:
        return DamagedError(f"{path}: damaged, or not {self.what}")
