"""Slow work on a page: its progress, a button to run or cancel it, and its outcome in words."""

from collections.abc import Callable
from typing import Any

import panel as pn

from traitscope.app.models.job import Job
from traitscope.app.views.layout import button, line, stack
from traitscope.app.views.text import Text


class JobView(pn.viewable.Viewer):
    """Shows how a job stands.

    Parameters
    ----------
    subject
        What the job does, such as "Test of rate variation".
    describe
        Turns the result into words and a `Text` tone.
    """

    def __init__(
        self,
        job: Job,
        subject: str,
        describe: Callable[[Any], tuple[str, str]] = lambda result: ("", "body"),
        **layout: Any,
    ) -> None:
        super().__init__()
        self._job, self._subject, self._describe = job, subject, describe
        self._words = Text(align="center")
        self._button = button("Run", width=68)
        self._button.on_click(lambda _: job.cancel() if job.state == "running" else job.start())
        self._layout = stack(line(self._words, self._button, gap=8), **layout)
        job.param.watch(self._show, ["state", "progress", "result", "error"])
        self._show()

    def __panel__(self) -> pn.Column:
        return self._layout

    def _show(self, *_: Any) -> None:
        job, share = self._job, 0.0
        if job.state == "running":
            words, tone = f"{self._subject}: running, {job.progress:.0%}", "verdict"
            share = job.progress
        elif job.state == "waiting":
            words, tone = f"{self._subject}: not run yet.", "verdict"
        elif job.error:
            words, tone = f"{self._subject}: {job.error}", "verdict"
        else:
            words, tone = self._describe(job.result)
        with pn.io.hold():
            self._words.param.update(value=words, tone=tone, progress=share)
            self._button.label = "Cancel" if job.state == "running" else "Run"
            self._button.visible = job.state != "done"
