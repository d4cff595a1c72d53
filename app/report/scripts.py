"""The scripts that repeat a report: exactly in Python, and as nearly as phytools can in R."""

import math
from collections.abc import Iterable

import traitscope as ts
from traitscope.app.report.steps import Step
from traitscope.bounded.result import BoundedFit
from traitscope.data.dataset import Dataset
from traitscope.multirate.result import MultirateFit

_PYTHON = '''\
"""Repeats every number in this report. Written by traitscope {version}."""

from dataclasses import replace
from pathlib import Path

import traitscope as ts
from traitscope.inference.profiles import grid_convergence

# The data as analysed: already matched, pruned and transformed.
folder = Path(__file__).parent / "data"
data = ts.load(folder / "tree.nwk", folder / "traits.csv", "value", se={se!r}, rooted=True)
data = replace(data, trait={trait!r}, time_unit={unit!r}, scale={scale!r})

{steps}

# A file such as tables/rates_branches.csv holds the table rates.branches.
for result in ({names}):
    print(result, end="\\n\\n")
'''

_R = """\
# The same fits in phytools. Run it in this folder: Rscript phytools.R
library(phytools)

tree <- read.tree("data/tree.nwk")
traits <- read.csv("data/traits.csv", colClasses = "character", na.strings = "", encoding = "UTF-8")
tree$tip.label <- traits[[1]]  # The same tips in the same order, without Newick's quoting.
x <- setNames(as.numeric(traits$value), tree$tip.label)
"""


def python_script(data: Dataset, steps: list[Step]) -> str:
    return _PYTHON.format(
        version=ts.__version__,
        se=None if data.se is None else "se",
        trait=data.trait,
        unit=data.time_unit,
        scale=data.scale,
        steps="\n".join(step.source() for step in steps),
        names=", ".join(step.name for step in steps),
    )


def phytools_script(rates: MultirateFit, bounded: BoundedFit) -> str:
    lines = [_R, *_rate_call(rates), "", *_bounded_call(bounded)]
    if not rates.errors.exact.all():
        lines += ["", "# These calls take no standard errors, so their numbers will differ."]
    return "\n".join(lines) + "\n"


def _rate_call(fit: MultirateFit) -> Iterable[str]:
    if fit.ties == "rounded" and len(set(fit.data.values.tolist())) < fit.data.tree.n_tips:
        yield '# phytools takes equal values as exact; compare it with ties = "exact".'
    if math.isinf(fit.lam):
        yield "# An infinite lambda is one constant rate, which multirateBM can only approach."
        yield 'rates <- brownie.lite(paintSubTree(tree, Ntip(tree) + 1, "all"), x)'
        yield "print(c(sigma2 = rates$sig2.single, log_likelihood = rates$logL1))"
    elif not fit.data.tree.branch_length[1:].all():
        yield "# multirateBM cannot fit a tree that has a tip on a branch of length zero."
    else:
        yield "# This takes minutes on 50 tips, and at small lambda may stop at a lower maximum."
        yield f"rates <- multirateBM(tree, x, lambda = {float(fit.lam)!r})"
        yield "print(rates)"


def _bounded_call(fit: BoundedFit) -> Iterable[str]:
    if fit.lower is None or fit.upper is None:
        yield "# bounded_bm needs two bounds, so phytools has nothing like the bounded fit here."
        return
    extremes = fit.lower_rule == fit.upper_rule == "extreme"
    limits = "range(x)" if extremes else f"c({float(fit.lower)!r}, {float(fit.upper)!r})"
    yield "# phytools snaps the tips to 200 levels, so its likelihood is close but not the same."
    yield f"bounded <- bounded_bm(tree, x, lims = {limits})"
    yield "print(bounded)"
