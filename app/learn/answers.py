"""The answer to each step's question, written from the student's own data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import traitscope as ts
from traitscope.app.learn import readings
from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.path_figures import STEPS_IN_A_PATH
from traitscope.data.dataset import Dataset

MYSTERY = (
    "Brownian motion keeps relatives alike. Bounds and a pull both erase that likeness, but "
    "bounds give a flat histogram with sharp edges and a pull gives a bell. A varying rate "
    "leaves some clades tight and others scattered. One data set does not always settle it."
)


def wander(free: Dataset, ratios: Sequence[float]) -> str:
    """From plain BM at any H/τ. Paths at another one are these, stretched."""
    tree, paths = free.tree, free.truth.paths(STEPS_IN_A_PATH)
    reach = np.array(
        [np.abs(paths.value[np.isin(paths.branch, tree.lineage(tip))]).max() for tip in tree.tips]
    )
    needed = np.sort(free.truth.sigma2 / (2 * BOUND) ** 2 * (BOUND / reach) ** 2)
    first, half = (
        next((ratio for ratio in ratios if ratio > need), ratios[-1])
        for need in needed[[0, (len(needed) - 1) // 2]]
    )
    return (
        f"With your seed, the first lineage meets a bound at H/τ = {first:g}, and half of the "
        f"species have bounced by {half:g}. Until the first bounce, the left two panels are the "
        "same, so no method could find the bounds. The pull also keeps lineages together, but it "
        "crowds them in the middle and has no hard edge."
    )


def forget(data: Dataset, ratios: Sequence[float]) -> str:
    start = data.truth.root
    flat = next(
        r for r in ratios if readings.unevenness(start, r * (2 * BOUND) ** 2) < readings.FLAT
    )
    return (
        f"From your start, the curve is flat by H/τ = {flat:g}: every value is then as likely as "
        "any other, so the ancestor cannot be recovered. With related species the bars stray from "
        "the curve at small H/τ, because relatives share their ancestors' luck."
    )


def rates(data: Dataset, lams: Sequence[float]) -> str:
    errors = [readings.typical_error(ts.fit_multirate(data, lam)) for lam in lams]
    best = int(np.argmin(errors))
    if data.truth.model == "constant":
        return (
            f"For your data, λ = {lams[best]:g}. The true rate is constant, so every colour is "
            "luck, and smoothing takes it away."
        )
    why = {
        "shuffled": "Shuffled rates are hard to find, as neighbours say nothing about each other.",
        "shifts": "Smoothing blurs a sudden shift, but without it the fit mistakes luck for speed.",
        "drifting": "A large λ irons out real differences; a small one mistakes luck for speed.",
    }
    return (
        f"For your data, λ = {lams[best]:g}: a typical estimate is then off by "
        f"×{errors[best]:.2f}, against ×{errors[0]:.2f} at the left end of the slider and "
        f"×{errors[-1]:.2f} at the right. {why[data.truth.model]}"
    )


def fool_yourself(data: Dataset, lam: float) -> str:
    """`lam` is the smallest on the slider."""
    fast = readings.false_rates(ts.fit_multirate(data, lam))[1] == readings.FOUND
    walls = readings.false_bounds(readings.scores(data))[1] == readings.FOUND
    opening = ("Not with your seed.", "Once, with your seed.", "Yes, twice.")[fast + walls]
    return (
        f"{opening} A small λ lets the fit explain each lucky jump with a rate of its own"
        f"{'' if fast else ', though your rates stay within tenfold'}. Bounds at the smallest and "
        "largest species always fit snugly, since the data chose them, so AIC prefers them for "
        f"most seeds{'' if walls else '. Yours is one of the few exceptions'}."
    )


def fair_test(rate_test: Any, bounds_test: Any) -> str:
    if rate_test is None or bounds_test is None:
        return "Run both tests first: the answer depends on your seed."
    passed = [n for n, test in (("rates", rate_test), ("bounds", bounds_test)) if test.supported]
    if passed:
        return (
            f"With your seed the {' and the '.join(passed)} pass, although nothing is going on. "
            "That is a false alarm. At most 1 seed in 20 raises one in each test, which is what "
            "0.05 means, and you are that one. See how your neighbours did."
        )
    return (
        "No: neither passes the test. At most 1 seed in 20 passes by luck, which is what 0.05 "
        "means. A large p does not prove that nothing is going on; it says that these data give "
        "no reason to think so."
    )


def landscape(fit: Any) -> str:
    if fit is None:
        return "Fit the tips first: the answer depends on your landscape and your seed."
    share = readings.overlap(fit)
    opening = "Yes" if share > 0.85 else "Roughly" if share > 0.65 else "No"
    return (
        f"{opening}: the fitted curve shares {share:.0%} of its area with yours. A fit can only "
        "learn the ground that lineages have walked, so it fails when H/τ is small, or when a deep "
        "valley keeps them from a peak. Its band then widens. It also has just three terms, and "
        "smooths a lopsided shape."
    )
