"""Statistics, figures and the report. Import the module that you need: most load slowly."""

import lazy_loader

# `evolution` exports these two modules, and SciPy is imported only when one is used.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["statistics", "tables"])
