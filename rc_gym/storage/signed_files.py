"""Pictures and tables that can be made again, and so may replace their own kind."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from rc_gym.errors import InputError
from rc_gym.storage.files import replacing

SIGNATURE = "drawn by rc-gym"
_HEAD_BYTES = 2048


def replacing_our_own(path: Path, signature: str) -> AbstractContextManager[IO[bytes]]:
    """`replacing`, which refuses a file that has content but no `signature` near its start."""
    if path.exists():
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head and signature.encode() not in head:
            raise InputError(f"{path}: holds other work; choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    return replacing(path)
