"""The error that bad input raises."""


class InputError(ValueError):
    """A wrong option, file or value. The message is one line that names the cause."""
