"""A methods paragraph with the settings that were really used."""

import platform
from importlib.metadata import version

from traitscope.app.report.steps import Plan
from traitscope.engine.tip_errors import NOISE_GAIN, TipErrors
from traitscope.multirate.result import MultirateFit


def methods(plan: Plan) -> str:
    """Each result gives its own sentences: first the fits, then what compares and tests them."""
    results = [plan.results[step.name] for step in plan.steps]
    spanning = sum(step.section == plan.steps[0].section for step in plan.steps)
    ordered = results[spanning:] + results[spanning - 1 :: -1]
    sentences = [
        *_data(plan.results["rates"]),
        *(s for result in ordered for s in result.methods()),
    ]
    untested = (
        [] if plan.chosen["replicates"] else ["Neither rate variation nor bounds were tested."]
    )
    return " ".join(dict.fromkeys([*sentences, *untested]))


def references(plan: Plan) -> list[str]:
    cited = sorted({work for result in plan.results.values() for work in result.REFERENCES})
    return cited + ([f"Data: {plan.data.credit}."] if plan.data.credit else [])


def _data(fit: MultirateFit) -> list[str]:
    data = fit.data
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
    height = f"{data.tree.height:.4g} {data.time_unit}".strip()
    changes = "; ".join(note.method for note in (*data.notes, *fit.notes) if note.method)
    return [
        f"We analysed {data.trait} at {data.tree.n_tips:,} tips of a rooted tree of height "
        f"{height}, with traitscope {version('traitscope')} (Python {platform.python_version()}, "
        f"{libraries}).",
        *[f"In preparing the data we {changes}."] * bool(changes),
        _errors(fit.errors),
    ]


def _errors(errors: TipErrors) -> str:
    gain = f"raised the log-likelihood of Brownian motion by more than {NOISE_GAIN:g}"
    if errors.exact.all():
        why = f", since a common error would not have {gain}" if errors.rule == "auto" else ""
        return f"Every model and test took the tip values as exact{why}."
    share = (
        f"under Brownian motion, {errors.inherited:.0%} of the variance among tips was inherited "
        "(Pagel's λ)"
    )
    if not errors.fitted:
        return f"Every model and test included the standard errors of the tip values; {share}."
    tips = "the tips that had none" if errors.known.any() else "all tips"
    clash = any(note.code == "coincident-tips" for note in errors.notes)
    why = f", since {'tips at distance zero differed' if clash else f'this {gain}'}"
    return (
        f"Every model and test included one fitted standard error for {tips}"
        f"{why if errors.rule == 'auto' else ''}; {share}."
    )
