"""The dashboard, and the models and views that it is made of."""

import lazy_loader

# The public names are listed in __init__.pyi. The command line starts without loading Panel.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
