"""How a continuous trait evolved on a phylogeny: variable-rate and bounded Brownian motion."""

from importlib.metadata import version

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version(__name__)
