"""A condition's name is a folder, a CSV cell and text in a page, and must act in none of them."""

import re
import unicodedata

from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE
from rc_gym.errors import InputError

_NAME = re.compile(r"[^\W_][\w .+=-]{0,119}(?<![ .])")
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?")
_MAX_BYTES = 200  # a file's name has 255, and the report adds to a condition's


def check_name(name: str) -> str:
    # Accents and vowel signs are marks, which `re` does not count as letters.
    letters = "".join("_" if unicodedata.category(each)[0] == "M" else each for each in name)
    if not _NAME.fullmatch(letters) or name.lower().startswith((STUDY_FILE, SUMMARY_FILE)):
        reason = "use up to 120 letters, digits, spaces and _ . + = -, with a letter or digit first"
        raise _refusal(
            name, "a study's own file has that name" if _NAME.fullmatch(letters) else reason
        )
    return name


def check_new_name(name: str) -> None:
    """Refuse a name that is safe to read, but could not be a folder on every system."""
    if name.lower() in ("report", "trace"):
        raise _refusal(name, f"the study's {name.lower()} goes to a folder of that name")
    if _DEVICE.fullmatch(name.lower()):
        raise _refusal(name, "Windows keeps that name for a device")
    if (size := len(name.encode())) > _MAX_BYTES:
        raise _refusal(name, f"it takes {size} bytes in UTF-8, and the limit is {_MAX_BYTES}")


def as_on_disk(name: str) -> str:
    """Some file systems take no notice of letter case, or of how an accent is encoded."""
    return unicodedata.normalize("NFD", name.casefold())


def _refusal(name: str, reason: str) -> InputError:
    return InputError(f"{name!r:.140} cannot name a condition: {reason}")
