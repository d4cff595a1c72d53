"""The analysis repeated over a source's trees and traits."""

from typing import Any, NamedTuple

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.fits import SIDES
from traitscope.app.models.sources import MOST_FITS, Source
from traitscope.inference.many_result import ManyFits


class Request(NamedTuple):
    """Everything that a run depends on."""

    source: Source
    traits: tuple[str, ...]
    options: dict[str, Any]


class Batch(param.Parameterized):
    """A run stays, with what it was asked for, until another is started."""

    every = param.Boolean(None, allow_None=True, doc="None: every trait, unless there are trees.")
    burnin = param.Integer(0, bounds=(0, None))
    trees = param.Integer(20, bounds=(1, MOST_FITS))
    request = param.Parameter(doc="The `Request` that was started last.")

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        asked = {"request": self.param.request}
        self.run = analysis.slow(_analyse, asked, automatic=lambda: False)

    @property
    def takes_every_trait(self) -> bool:
        return self._analysis.source.trees == 1 if self.every is None else self.every

    @property
    def wanted(self) -> Request:
        """What the controls ask for now."""
        analysis, source = self._analysis, self._analysis.source
        chosen, trait = analysis.chosen, analysis.trait
        options = {name: chosen[name] for name in ("ties", "se")} | {"inside": analysis.inside}
        options |= {"trees": self.trees, "burnin": self.burnin * (source.trees > 1)}
        for side in SIDES:  # A number is in this trait's units alone.
            bound = chosen[side]
            options[side] = {trait: bound} if isinstance(bound, int | float) else bound
        return Request(source, source.traits if self.takes_every_trait else (trait,), options)

    @property
    def result(self) -> ManyFits | None:
        """The finished run, while its data are on show."""
        on_show = self.request and self.request.source is self._analysis.source
        return self.run.result if on_show else None

    def start(self) -> None:
        self.request = self.wanted
        self.run.start()


def _analyse(request: Request, executor: Any, progress: Any) -> ManyFits:
    source, traits, options = request
    options = options | {"executor": executor, "progress": progress}
    if source.analyse_files and options["se"] != "fit" and source.load(traits[0]).se is not None:
        del options["se"]  # The files give their own.
    return source.analyse_many(traits, **options)
