"""What the fits and the calibrated tests say, in plain words, and buttons that act on it."""

from typing import Any

import numpy as np

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.plots.scenes import fitting, model_name
from traitscope.app.views.widgets.cards import Words, work_card
from traitscope.app.views.widgets.elements import Element, about, caption, line, text
from traitscope.app.views.widgets.inputs import Button
from traitscope.bounded.result import BoundedFit
from traitscope.multirate.result import MultirateFit
from traitscope.notes import as_notes
from traitscope.wording import clipped, format_number, upper_first


def rate_verdict(analysis: Analysis) -> Element:
    return work_card(analysis.rate_test, "Test of rate variation", verdict_words)


def bounds_verdict(analysis: Analysis) -> Element:
    return work_card(analysis.bounds_test, "Test of the bounds", verdict_words)


def verdict_words(test: Any) -> Words:
    return test.verdict, "card finding" if test.supported else "card"


def conclusion(analysis: Analysis) -> Element:
    """Which model the data support, as `analyse` and the report put it."""

    def words() -> str:
        found = analysis.verdicts
        return found.conclusion if found else "Which model do the data support?"

    return text(words, "conclusion")


def remedies(analysis: Analysis) -> Element:
    """Buttons that take a verdict's advice, and one that takes it back."""

    def advice(what: str) -> Any:
        tests = (work.result for work in (analysis.rate_test, analysis.bounds_test))
        return next(filter(None, (test and getattr(test, what) for test in tests)), None)

    def offers_bounds() -> bool:
        test = analysis.bounds_test.result
        return bool(test and test.supported and not analysis.inside)

    def done() -> str:
        source = analysis.source
        changes = [f"on the {source.scale} scale"] * bool(source.scale)
        changes += [f"without {', '.join(source.left_out)}"] * bool(source.left_out)
        return f"Analysed {' and '.join(changes)}." if changes else ""

    buttons = [
        Button(
            lambda: f"Analyse the {advice('better_scale')}",
            lambda: analysis.amend(scale=advice("better_scale")),
            visible=lambda: bool(advice("better_scale")),
            css="primary",
        ),
        Button(
            lambda: f"Leave out {clipped(advice('suspect'), 40)}",
            lambda: analysis.amend(without=advice("suspect")),
            visible=lambda: bool(advice("suspect")),
            css="primary",
        ),
        Button(
            "Fit the rates inside these bounds",
            lambda: analysis.param.update(inside=True),
            visible=offers_bounds,
        ),
        Button("Undo", analysis.undo_amendments, visible=lambda: bool(done())),
    ]
    return line(
        *buttons, caption(done), css="remedies", visible=lambda: any(b.visible() for b in buttons)
    )


def estimates(analysis: Analysis) -> Element:
    """A line on each fit, what they assume, and anything that they could not do."""
    rates, bounded = analysis.multirate, analysis.bounded
    lines = about(rates, _rates), about(bounded, _bounded)

    def words() -> str:
        fits = [fit for fit in (rates.result, bounded.result) if fit]
        if not fits:
            return fitting(rates)
        # The sidebar's switch already says how ties are read.
        notes = as_notes(note for fit in fits for note in fit.notes if note.code != "ties")
        return "\n".join(filter(None, [*(one() for one in lines), fits[0].assumption(), *notes]))

    return caption(words, "estimates follows")


def _rates(fit: MultirateFit) -> str:
    ends = np.exp([fit.node_log_rates.min(), fit.node_log_rates.max()])
    low, high = (format_number(end, 2) for end in ends)
    return _line(fit, f"σ² {low} throughout" if low == high else f"σ² from {low} to {high}")


def _bounded(fit: BoundedFit) -> str:
    found = f"σ² {format_number(fit.sigma2)}, root {fit.root:.4g}"
    return _line(fit, "σ² and the root cannot be estimated" if fit.saturated else found)


def _line(fit: MultirateFit | BoundedFit, estimates: str) -> str:
    error = "" if fit.fitted_se is None else f", tip error {fit.fitted_se:.2g}"
    return f"{upper_first(model_name(fit))}: {estimates}{error}."
