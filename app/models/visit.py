"""All the state of one dashboard, and how it is written to a link and restored from one."""

from collections.abc import Callable
from typing import Any

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.batch import Batch
from traitscope.app.models.links import Key, analysis_keys, plain_keys, private, read_link
from traitscope.app.models.sources import Source
from traitscope.app.models.upload import CHOICES, Upload


class Visit:
    """The analysis, the visitor's own files, and a run of many fits.

    Parameters
    ----------
    simulation
        Gives the source that a link's `sim` names.
    """

    def __init__(
        self,
        source: Source,
        se: str | None,
        background: bool,
        simulation: Callable[[str], Source],
    ) -> None:
        self.first, self.analysis = source, Analysis(source, se, background)
        self.upload = self.analysis.keep(Upload(background=background))
        self.batch = Batch(self.analysis)
        self._upload_keys = private(plain_keys(self.upload, *CHOICES, prefix="upload_"))
        self.keys = [
            *self._upload_keys,
            *private([Key("own", self._write_own, lambda _: self.open_upload())]),
            *analysis_keys(self.analysis, simulation),
            *private(plain_keys(self.batch, "every", "burnin", "trees", prefix="many_")),
            *private([Key("many_run", self._write_run, lambda _: self.batch.start())]),
        ]
        self.analysis.param.watch(self._follow_trait, "loaded")

    def restore_choices(self, kept: str) -> None:
        """How the files were read. They must have been read again before `keys` are applied."""
        names = tuple(f"{key.name}=" for key in self._upload_keys)
        with param.parameterized.batch_call_watchers(self.upload):
            read_link(
                "&".join(e for e in kept.split("&") if e.startswith(names)), self._upload_keys
            )

    def follow_upload(self) -> None:
        """From now on, files that can be used become the analysis at once."""
        self.upload.param.watch(lambda _: self.open_upload(), "result")

    def open_upload(self) -> None:
        reading = self.upload.reading
        if reading.source and reading.trait and reading.data and not self.upload.problem:
            self.analysis.open(reading.source, reading.trait, reading.data)

    def _follow_trait(self, _: Any) -> None:
        if self.analysis.source is self.upload.reading.source and not self.upload.busy:
            self.upload.follow(self.analysis.trait, self.analysis.loaded)

    def _write_own(self) -> str | None:
        source = self.analysis.source
        original = source.original[0] if source.original else source
        return "true" if original is self.upload.reading.source else None

    def _write_run(self) -> str | None:
        """A run is not stored, but with the same seeds it comes out the same again."""
        batch = self.batch
        return "true" if batch.run.state != "waiting" and batch.request == batch.wanted else None
