"""What a report shows, and in what order: the findings, what supports them, then diagnostics."""

from dataclasses import replace
from typing import Any, NamedTuple

from traitscope.app.figures.catalogue import kinds
from traitscope.app.figures.export import Printed, drawer, print_panels
from traitscope.app.figures.look import Look
from traitscope.app.report.files import DPI, ReportFigure
from traitscope.app.report.steps import Plan, ReportStep
from traitscope.calibration.tested import Tested
from traitscope.inference.model import COMPARISON, VERDICTS

SUMMARY = "figures/summary"
DIAGNOSTICS = "Diagnostics"
_MOST_IN_ROWS = 400  # With more tips, the tree is drawn as a fan.
_UNTESTED = "Rate variation and bounds were not tested, so what the figures show may be noise."
_SHARPER = "A test of one named cause can find what those general tests miss."


class Part(NamedTuple):
    """One result under its heading."""

    name: str
    heading: str
    result: Any
    pictures: list[ReportFigure]


def paragraphs(plan: Plan) -> list[str]:
    """Which model the data support, then the answers on the landscape and on why rates differ."""
    if VERDICTS.name not in plan.results:
        return [f"{_UNTESTED} {plan.results['rates'].assumption()}"]
    found = plan.results[VERDICTS.name]
    answers = [result for result in plan.results.values() if hasattr(result, "in_results")]
    named = (answer for answer in answers if isinstance(answer, Tested))
    sharper = not found.rates.supported and any(answer.supported for answer in named)
    why = [sentence for answer in answers for sentence in answer.in_results()]
    return [found.paragraph, " ".join([*[_SHARPER] * sharper, *why])]


def sections(plan: Plan) -> dict[str, list[Part]]:
    found: dict[str, list[Part]] = {}
    last: list[Part] = []
    for step in plan.steps:
        if step.name == VERDICTS.name:
            last += map(_test, ("rate_test", "bounds_test"), plan.results[step.name].verdicts)
        elif step.analysis.role == "finding" and step.name != COMPARISON.name:
            found.setdefault(step.section, []).append(_part(plan, step))
        else:
            last.append(_part(plan, step))
    return found | {DIAGNOSTICS: last}


def _test(name: str, verdict: Any) -> Part:
    pictures = [ReportFigure(name, verdict.test, kind) for kind in kinds(verdict.test)]
    return Part(name, verdict.question, verdict.test, pictures)


def _part(plan: Plan, step: ReportStep) -> Part:
    result = plan.results[step.name]
    shown = kinds(result) if plan.full and step.name != COMPARISON.name else step.analysis.figures
    if not plan.full and plan.data.tree.n_tips > _MOST_IN_ROWS:
        shown = tuple("fan" if kind == "tree" else kind for kind in shown)
    return Part(
        step.name,
        step.analysis.heading,
        result,
        [ReportFigure(step.name, result, k) for k in shown],
    )


def summary_figure(plan: Plan, look: Look) -> Printed:
    """The painted tree, beside the ancestors and the rate through time."""
    rates = plan.results["rates"]
    panels = [
        (plan.results["shifts"], "tree"),
        (rates, "traitgram"),
        (plan.results["trend"], "curve"),
    ]
    panels += [(rates, "density")] * rates.bounded
    main, *others = (drawer(*panel, **look.options_for(*panel)) for panel in panels)
    whole = others[0]
    others[0] = lambda frame: replace(whole(frame), colour_bar=False)  # The tree's serves both.
    height = min(max(36 + 2.1 * plan.data.tree.n_tips, 55 * len(others), 130), 215)
    return print_panels(main, others, height, look.formats, DPI)
