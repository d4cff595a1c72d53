"""The same analysis over many trees and traits, as tidy tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from traitscope.models import ANALYSES
from traitscope.result import Result
from traitscope.wording import count

if TYPE_CHECKING:
    import pandas as pd

FINDINGS = dict(
    one for a in ANALYSES.values() if a.finding for one in (a.finding, *a.other_findings)
)
_ESTIMATES = {
    "lam": "λ",
    "sigma2": "bounded σ²",
    "landscape_sigma2": "σ² in the landscape",
    "landscape_time_to_equilibrium": "time to equilibrium",
}


def _copy_of(table: str) -> Any:
    """So that a user's edits to a table do not change the result's summaries."""
    return property(lambda result: result._tables[table].copy())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ManyFits(Result):
    """Fits over trees and traits. `data` is the first data set that could be fitted.

    In every table, `tree` is the tree's place in the input, counting from 1.

    Attributes
    ----------
    scale
        "log" or "logit" if the traits were transformed. The tables name their columns as given.
    fits
        A row for each tree and trait: the estimates, and each test's p-value and verdict.
    tip_rates
        A row for each tree, trait and tip.
    failures
        A row for each step that failed, with its message. The other steps are kept.
    changes
        Each note on the data or a fit, with the number of trees that it was made for.
    """

    scale: str | None
    n_trees: int
    n_traits: int
    replicates: int
    seed: int
    _tables: Mapping[str, "pd.DataFrame"]

    fits, tip_rates, failures, changes = map(_copy_of, ("fits", "tip_rates", "failures", "changes"))

    TABLES = ("fits", "verdicts", "tip_rates", "tip_summary", "failures", "changes")
    JSON_TABLES = ("verdicts", "fits", "tip_summary", "failures", "changes")

    @property
    def verdicts(self) -> "pd.DataFrame":
        """A row for each trait and test: on how many trees it found support, and the range of p."""
        import pandas as pd

        rows = [
            (
                trait,
                test,
                len(p),
                int(fits[f"{test}_supported"].sum()),
                *np.quantile(p, (0, 0.5, 1)),
            )
            for trait, fits in self.fits.groupby("trait", sort=False)
            for test in FINDINGS
            if f"{test}_p" in fits and len(p := fits[f"{test}_p"].dropna())
        ]
        columns = ["trait", "test", "trees", "supported", "p_min", "p_median", "p_max"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def tip_summary(self) -> "pd.DataFrame":
        """A row for each trait and tip: its median rate, and the range on the middle 95% of trees.

        The range shows doubt about the tree only. `rate_intervals` gives the doubt on one tree.
        """
        tips = self.tip_rates.groupby(["trait", "tip"], sort=False)
        rates = tips["rate"]
        ends = {"low": rates.quantile(0.025), "high": rates.quantile(0.975)}
        summary = rates.agg(trees="size", median="median")
        return summary.assign(**ends, fragile=tips["fragile"].mean() > 0.5).reset_index()

    def heading(self) -> str:
        return f"{count(self.n_traits, 'trait')} on {count(self.n_trees, 'tree')}"

    def assumption(self) -> str:
        if len(self.fits) == 1 or self.errors.rule != "auto" or self.errors.known.all():
            return self.errors.describe() if len(self.fits) == 1 else f"{self.errors.assumed()}."
        noisy = f"{self.fits['noise_fitted'].sum():,} of {count(len(self.fits), 'fit')}"
        return f"Tip values showed measurement noise in {noisy}, where every model fits it."

    def remarks(self) -> list[str]:
        lines = []
        verdicts, tips = self.verdicts, self.tip_summary
        for trait, fits in self.fits.groupby("trait", sort=False):
            lines.append(f"{self.scale}({trait})" if self.scale else f"{trait}")
            lines += [f"  {line}" for line in _describe_estimates(fits, tips[tips.trait == trait])]
            for test in verdicts[verdicts.trait == trait].itertuples():
                p = " to ".join(dict.fromkeys(f"{end:.2g}" for end in (test.p_min, test.p_max)))
                lines.append(
                    f"  evidence of {FINDINGS[test.test]}: on {test.supported:,} of "
                    f"{count(test.trees, 'tree')} (p = {p})"
                )
        for failure in self.failures.head(5).itertuples():
            lines.append(f"Tree {failure.tree}, {failure.trait}, failed: {failure.message}")
        if len(self.failures) > 5:
            lines.append(f"{len(self.failures) - 5:,} more failures are in the table of failures.")
        return lines


def _describe_estimates(fits: "pd.DataFrame", tips: "pd.DataFrame") -> list[str]:
    """One tree has no range, and one of no width would pass for a tight interval."""
    lines, several = [], len(fits) > 1
    for column, name in _ESTIMATES.items():
        if column in fits and len(values := fits[column].dropna()):
            # Without interpolation, since λ may be infinite.
            low, middle, high = np.quantile(values, (0.025, 0.5, 0.975), method="nearest")
            line = f"{name}: median {middle:.3g}; {low:.3g} to {high:.3g} on 95% of trees"
            lines.append((line if several else f"{name}: {middle:.3g}").replace("inf", "∞"))
    tips = tips[~tips["fragile"]]
    if len(tips) and tips["median"].max() > 1.001 * tips["median"].min():
        for word, at in (
            ("fastest", tips["median"].idxmax()),
            ("slowest", tips["median"].idxmin()),
        ):
            tip = tips.loc[at]
            spread = f" ({tip['low']:.3g} to {tip['high']:.3g})" if several else ""
            lines.append(f"{word} tip: {tip['tip']}, {tip['median']:.3g}{spread}")
    return lines
