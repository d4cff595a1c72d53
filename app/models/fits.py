"""The models as Param objects: settings in, a fit out. Each reads its model's declaration."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import param

from traitscope.app.models.live import Live
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.settings import read_bounds, read_grid
from traitscope.data.dataset import Dataset
from traitscope.declarations import Setting, resolve
from traitscope.engine.tip_errors import tip_errors
from traitscope.errors import InputError
from traitscope.models import MODELS
from traitscope.multirate.choice import check_lambda
from traitscope.typed import read_typed

SIDES = {"lower": "min", "upper": "max"}
"""Each bound, with its word for the data's extreme."""


class FitModel(Live):
    """`result` is the model's fit to `data`, under the other parameters.

    A setting that cannot be used leaves `result` as it was, and `error` says why.
    """

    data = param.ClassSelector(class_=Dataset)
    settings: ClassVar[dict[str, Setting]]
    _fit: ClassVar[str]

    def __init__(self, data: Dataset, **params: Any) -> None:
        super().__init__(resolve(self._fit), ("data", *self.settings), data=data, **params)

    def inputs(self, *names: str) -> dict[str, Any]:
        """The data and these settings, for another `Live` to follow."""
        return {name: self.param[name] for name in ("data", *names)}

    def choose(self, name: str, value: Any) -> None:
        """Set a value that someone typed. One that cannot be used is refused, and never set."""
        if name == "lam":
            check_lambda(value)
        elif name == "grid":
            read_grid(value, self.data.tree.n_tips)
        elif name in SIDES and not isinstance(value, str | None):
            value = self._unrounded(name, value)
            bounds = {side: getattr(self, side) for side in SIDES} | {name: value}
            read_bounds(Likelihood(self.data, tip_errors(self.data, self.se)), **bounds)
        elif value not in map(read_typed, words := self.settings[name].words):
            raise InputError(f"Choose from {', '.join(words)}.")
        setattr(self, name, value)

    def _unrounded(self, side: str, bound: float) -> float:
        """The extreme as a plot prints it may lie just inside the data, and means the extreme."""
        outward = -1 if side == "lower" else 1
        extreme = outward * float((outward * self.data.values).max())
        inside = outward * (extreme - bound) > 0
        return extreme if inside and float(f"{extreme:.4g}") == bound else bound


Declared = TypeVar("Declared", bound=type[FitModel])


def declared(key: str) -> Callable[[Declared], Declared]:
    """Give a `FitModel` the fit of a model in the registry, and a parameter for each setting."""

    def fill(model: Declared) -> Declared:
        fit = MODELS[key].fit
        model._fit, model.settings = fit.function, {s.name: s for s in fit.settings}
        for setting in fit.settings:
            model.param.add_parameter(setting.name, parameter_for(setting))
        return model

    return fill


def parameter_for(setting: Setting) -> param.Parameter:
    if setting.words and not setting.number:
        objects = [read_typed(word) for word in setting.words]
        return param.Selector(default=setting.default, objects=objects, doc=setting.help)
    return param.Parameter(setting.default, doc=setting.help)


@declared("multirate")
class MultirateModel(FitModel):
    """Variable-rate Brownian motion. `result` is `fit_multirate` of the other parameters."""


@declared("bounded")
class BoundedModel(FitModel):
    """Brownian motion between bounds. `result` is `fit_bounded` of the other parameters."""
