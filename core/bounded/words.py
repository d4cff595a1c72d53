"""A bounded fit's numbers in plain words."""

from typing import Any

from traitscope.bounded.settings import Rule

_ORIGINS = {"known": "given", "extreme": "the data's extreme", "fit": "fitted"}
_RULES = {
    "none": "no {side} bound",
    "known": "the {side} bound fixed at {value:.6g}",
    "extreme": "the {side} bound at the observed extreme ({value:.6g})",
    "fit": "the {side} bound fitted ({value:.6g})",
}


def describe_bound(value: float | None, rule: Rule) -> str:
    """A bound and where it came from, such as "7.6 (the data's extreme)"."""
    return "none" if value is None else f"{value:.6g} ({_ORIGINS[rule]})"


def describe_crossing(h_over_tau: float) -> str:
    """What H/τ says about bounds that are taken to be real."""
    if h_over_tau < 0.1:
        return "few lineages have had time to cross from one bound to the other"
    if h_over_tau < 1:
        return "the bounds have shaped the trait, and recent history can still be read"
    if h_over_tau < 10:
        return "lineages have crossed the whole interval, so deep ancestors cannot be estimated"
    return "lineages have crossed many times, so the rate and the ancestors can hardly be estimated"


def bounds_in_words(fit: Any) -> str:
    """Both bounds of a fit, for a methods paragraph."""
    lower = _RULES[fit.lower_rule].format(side="lower", value=fit.lower)
    return f"{lower} and {_RULES[fit.upper_rule].format(side='upper', value=fit.upper)}"
