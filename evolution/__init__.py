"""Animats for RC+, and their evolution with transcription errors and imitation."""

import lazy_loader

from rc_gym import __version__ as __version__

# The public names are listed in `__init__.pyi`, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
