"""The two models as Param objects: settings in, a fit out."""

from typing import Any

import param

from traitscope.app.models.live import Live
from traitscope.bounded.fit import fit_bounded
from traitscope.data.dataset import Dataset
from traitscope.multirate.fit import fit_multirate


class MultirateModel(Live):
    """Variable-rate Brownian motion. `result` is `fit_multirate` of the other parameters.

    A setting that cannot be used leaves `result` as it was, and `error` says why.
    """

    data = param.ClassSelector(class_=Dataset)
    lam = param.Parameter("auto", doc='λ, or "auto" to choose it from the data.')
    ties = param.Selector(objects=["rounded", "exact"], doc="How equal values are read.")
    se = param.Selector(objects=["auto", None, "fit"], doc="The rule for errors at the tips.")
    settings = ("data", "lam", "ties", "se")

    def __init__(self, data: Dataset, **params: Any) -> None:
        super().__init__(fit_multirate, {}, data=data, **params)


class BoundedModel(Live):
    """Brownian motion between bounds. `result` is `fit_bounded` of the other parameters.

    A setting that cannot be used leaves `result` as it was, and `error` says why.
    """

    data = param.ClassSelector(class_=Dataset)
    lower = param.Parameter("min", doc='A number, "min", "fit", or None for no bound.')
    upper = param.Parameter("max", doc='A number, "max", "fit", or None for no bound.')
    grid = param.Parameter("auto", doc='The number of grid points, or "auto".')
    se = param.Selector(objects=["auto", None, "fit"], doc="The rule for errors at the tips.")
    settings = ("data", "lower", "upper", "grid", "se")

    def __init__(self, data: Dataset, **params: Any) -> None:
        super().__init__(fit_bounded, {}, data=data, **params)
