"""The scripts that repeat a report: exactly in Python, and as nearly as phytools can in R."""

import math
from collections.abc import Iterable

import traitscope as ts
from traitscope.app.report.steps import Plan
from traitscope.bounded.result import BoundedFit
from traitscope.multirate.result import MultirateFit

_PYTHON = '''\
"""Repeats every number in this report. Written by traitscope {version}."""

from dataclasses import replace
from pathlib import Path

import traitscope as ts

# The data as analysed: already matched, pruned and transformed.
folder = Path(__file__).parent / "data"
data = ts.load(folder / "{tree}", folder / "traits.csv", "value", se={se!r}, rooted=True{more})
data = replace(data, trait={trait!r}, time_unit={unit!r}, scale={scale!r}){label}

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


def python_script(plan: Plan) -> str:
    data, kind = plan.data, plan.data.groups and plan.data.groups.kind
    clades = {name: data.tree.spans[node] for node, name in data.tree.clade_names}
    more = {"groups": {"states": "group", "clades": "clades"}.get(str(kind)), "clades": clades}
    label = (
        data.groups
        and f"\ndata = replace(data, groups=replace(data.groups, label={data.groups.label!r}))"
    )
    return _PYTHON.format(
        tree="tree.simmap" if kind == "maps" else "tree.nwk",
        more="".join(f", {name}={value!r}" for name, value in more.items() if value),
        label=label if kind == "states" else "",
        version=ts.__version__,
        se=None if data.se is None else "se",
        trait=data.trait,
        unit=data.time_unit,
        scale=data.scale,
        steps="\n".join(plan.script),
        names=", ".join(plan.results),
    )


def phytools_script(rates: MultirateFit, bounded: BoundedFit) -> str:
    lines = [_R, *_rate_call(rates), "", *_bounded_call(bounded)]
    if not rates.errors.exact.all():
        lines += ["", "# These calls take no standard errors, so their numbers will differ."]
    return "\n".join(lines) + "\n"


def _rate_call(fit: MultirateFit) -> Iterable[str]:
    if fit.ties == "rounded" and len(set(fit.data.values.tolist())) < fit.data.tree.n_tips:
        yield '# phytools takes equal values as exact; compare it with ties = "exact".'
    if fit.bounded:
        yield "# phytools has no variable rates inside bounds, so this fit ignores the bounds."
    if math.isinf(fit.lam):
        yield "# An infinite lambda is one constant rate, which multirateBM can only approach."
        yield "# brownie.lite fails on a small rate, so it is given the trait in units of about 1."
        yield f"unit <- {float(f'{math.sqrt(fit.branch_rates[0]):.1g}')!r}"
        yield 'rates <- brownie.lite(paintSubTree(tree, Ntip(tree) + 1, "all"), x / unit)'
        yield "log_likelihood <- rates$logL1 - length(x) * log(unit)"
        yield "print(c(sigma2 = rates$sig2.single * unit^2, log_likelihood = log_likelihood))"
    elif not fit.data.tree.branch_length[1:].all():
        yield "# multirateBM cannot fit a tree that has a tip on a branch of length zero."
    else:
        yield "# This takes minutes on 50 tips, and at small lambda may stop at a lower maximum."
        yield f"rates <- multirateBM(tree, x, lambda = {float(fit.lam)!r})"
        yield "print(rates)"


def _bounded_call(fit: BoundedFit) -> Iterable[str]:
    if fit.lower is None and fit.upper is None:
        yield "# With no bounds, the bounded fit is plain Brownian motion."
        return
    ends = zip(
        (fit.lower, fit.upper), (fit.lower_rule, fit.upper_rule), ("min", "max"), strict=True
    )
    words = {"none": {"min": "-Inf", "max": "Inf"}, "extreme": {"min": "min(x)", "max": "max(x)"}}
    lower, upper = (
        words[rule][end] if rule in words else repr(float(x or 0)) for x, rule, end in ends
    )
    limits = f"c({lower}, {upper})"
    yield "# phytools snaps the tips to 200 levels, so its likelihood is close but not the same."
    yield f"bounded <- bounded_bm(tree, x, lims = {limits})"
    yield "print(bounded)"
