"""What the fits and the calibrated tests say, in plain words."""

from typing import Any

import numpy as np
import panel as pn

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import button, line
from traitscope.app.views.text import Text
from traitscope.bounded.result import BoundedFit
from traitscope.multirate.result import MultirateFit
from traitscope.notes import as_notes
from traitscope.wording import clipped, format_number


def rate_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.rate_test, "Test of rate variation", _conclusion)


def bounds_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.comparison, "Test of the bounds", _conclusion)


def remedies(analysis: Analysis) -> pn.Row:
    """Buttons that take a verdict's advice, and one that takes it back."""
    rescale, leave, undo = (button(label, variant="contained") for label in ("", "", "Undo"))
    undo.variant = "outlined"
    done, advice = Text(tone="caption", align="center"), {}
    row = line(rescale, leave, undo, done, css_classes=["remedies"], styles={"flex-wrap": "wrap"})

    def show(*_: Any) -> None:
        tests = [job.result for job in (analysis.rate_test, analysis.comparison) if job.result]
        scale = advice["scale"] = next((t.better_scale for t in tests if t.better_scale), None)
        tip = advice["tip"] = next((t.suspect for t in tests if t.suspect), None)
        source = analysis.source
        changes = [f"on the {source.scale} scale"] * bool(source.scale)
        changes += [f"without {', '.join(source.left_out)}"] * bool(source.left_out)
        with pn.io.hold():
            rescale.param.update(label=f"Analyse the {scale}", visible=bool(scale))
            leave.param.update(label=f"Leave out {clipped(tip or '', 40)}", visible=bool(tip))
            undo.visible, row.visible = bool(changes), bool(changes or scale or tip)
            done.value = f"Analysed {' and '.join(changes)}." if changes else ""

    rescale.on_click(lambda _: analysis.amend(scale=advice["scale"]))
    leave.on_click(lambda _: analysis.amend(without=advice["tip"]))
    undo.on_click(lambda _: analysis.undo_amendments())
    for job in (analysis.rate_test, analysis.comparison):
        job.param.watch(show, "result")
    analysis.param.watch(show, "data")
    show()
    return row


def estimates(analysis: Analysis) -> Text:
    """A line on each fit, what they assume, and anything that they could not do."""
    words = Text(tone="caption", css_classes=["estimates"])

    def show(_: Any) -> None:
        rates, bounded = analysis.multirate.result, analysis.bounded.result
        fits = [fit for fit in (rates, bounded) if fit]
        assumed = {fit.assumption() for fit in fits[:1]}
        # The sidebar's switch already says how ties are read.
        notes = as_notes(note for fit in fits for note in fit.notes if note.code != "ties")
        words.value = "\n".join(filter(None, [_rates(rates), _bounded(bounded), *assumed, *notes]))

    analysis.multirate.watch_result(show)
    analysis.bounded.watch_result(show)
    return words


def _rates(fit: MultirateFit | None) -> str:
    if fit is None:
        return ""
    ends = np.exp([fit.node_log_rates.min(), fit.node_log_rates.max()])
    low, high = (format_number(end, 2) for end in ends)
    rates = f"σ² {low} throughout" if low == high else f"σ² from {low} to {high}"
    return _line("Variable rates", rates, fit)


def _bounded(fit: BoundedFit | None) -> str:
    if fit is None:
        return ""
    found = f"σ² {format_number(fit.sigma2)}, root {fit.root:.4g}"
    return _line("Bounded", "σ² and the root cannot be estimated" if fit.saturated else found, fit)


def _line(model: str, estimates: str, fit: MultirateFit | BoundedFit) -> str:
    error = "" if fit.fitted_se is None else f", tip error {fit.fitted_se:.2g}"
    return f"{model}: {estimates}{error}; log-likelihood {fit.log_likelihood:,.2f}."


def _conclusion(test: Any) -> tuple[str, str]:
    return test.verdict, "finding" if test.supported else "verdict"
