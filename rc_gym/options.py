"""Settings that check themselves, and that serve Python, the command line and TOML alike."""

import difflib
import zlib
from typing import Any, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Record, new_record


class Options(BaseModel):
    """A frozen set of named settings. A field's docstring is its help on the command line."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(self._explain(error)) from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**self.model_dump(exclude_unset=True) | changes)

    def dependent_defaults(self) -> dict[str, Any]:
        """The defaults that follow from other settings."""
        return {}

    def unusual(self) -> dict[str, str]:
        """The settings that are not at their defaults, each in a few words on one line."""
        defaults = {name: field.default for name, field in type(self).model_fields.items()}
        defaults |= self.dependent_defaults()
        return {name: brief(value) for name, value in self if value != defaults[name]}

    def as_record(self, dtype: np.dtype[np.void], **others: Any) -> Record:
        """A kernel's record. Each field is the attribute of its name, unless it is given."""
        names = set(dtype.names or ()) - others.keys()
        return new_record(dtype, **{name: getattr(self, name) for name in names}, **others)

    @model_validator(mode="after")
    def _follow_other_settings(self) -> Self:
        for name, value in self.dependent_defaults().items():
            if name not in self.model_fields_set:
                vars(self)[name] = value  # left unset, so that `replace` works it out again
        return self

    @field_validator("*", mode="before")
    @classmethod
    def _plain_value(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, np.generic):
            value = value.item()  # pydantic would read a NumPy integer as a float, and round it
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("it is not a switch")
        return value

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"] or isinstance(problem.get("ctx", {}).get("error"), InputError):
            return reason
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name.lower(), cls.model_fields, n=1)
            return f"unknown option {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
        if problem["type"] == "missing":
            return f"{name} is missing"
        return f"{name} cannot be {problem['input']!r:.60}: {reason[0].lower()}{reason[1:]}"


def brief(value: Any) -> str:
    """A setting's value on one line. A map stands for itself by a checksum."""
    match value:
        case dict():
            return ",".join(f"{name}={brief(part)}" for name, part in value.items()) or "usual"
        case tuple():
            return " ".join(map(brief, value)) or "none"
        case str() if "\n" in value:
            return f"map-{zlib.crc32(value.encode()):08x}"
        case bool() | float():
            return str(value).lower().removesuffix(".0")
    return str(value)
