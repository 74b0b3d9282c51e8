"""The refusal of a keyword that no env takes."""

import difflib
from collections.abc import Sequence
from typing import Self

from rc_gym.errors import InputError


class UnknownKeywordError(InputError, TypeError):
    """Also has the type and the words of Python's own error, by which libraries know it."""

    @classmethod
    def about(cls, name: str, known: Sequence[str]) -> Self:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        return cls(f"unknown option {name!r}{hint} (unexpected keyword argument {name!r})")
