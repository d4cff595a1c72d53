"""Models of "nothing is going on", which draw data sets spoiled as the real one is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend
from traitscope.engine.ties import impose_ties, rounding_variance, tie_groups
from traitscope.engine.tip_errors import TipErrors
from traitscope.gaussian.result import GaussianFit

_LIMIT = 10.0  # On a log rate about the mean, as in the variable-rate fit.
_MANY_TIPS = 30  # With fewer, one tip more or less changes the tree too much.

_RANKS: WeakKeyDictionary[Tree, Ints] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class NullModel:
    """A Gaussian process on the data's tree.

    A replicate carries the data's standard errors, any fitted noise, and the data's ties, rank for
    rank. Without these, rounding and noise pass for findings.

    Attributes
    ----------
    kept, change_sd : (n_nodes,)
        The share of the distance from `root` that a branch keeps, and the sd of what it adds.
    noise
        The common standard error of the tips that `errors` flags.
    reshape
        Applied to the tips' true values, to fold them into bounds for example.
    drift_sd : (n_nodes,)
        If given, each replicate has its own log rates, which change by so much along each branch.
    evolve
        If given, it draws every node's value, in place of the Gaussian process.
    """

    data: Dataset
    errors: TipErrors
    root: float
    kept: Floats
    change_sd: Floats
    noise: float
    reshape: Callable[[Floats], Floats] | None = None
    rounding: Floats | float = 0.0
    drift_sd: Floats | None = None
    evolve: Callable[[np.random.Generator], Floats] | None = None

    def replicates(self, seed: int, indices: range) -> list[Dataset]:
        """These data sets. Each depends on neither the workers nor the order of the tips."""
        data, tree, errors = self.data, self.data.tree, self.errors
        order, ties, parent = name_ranks(tree), tie_groups(np.sort(data.values)), tree.parent.copy()
        error_sd = np.sqrt(
            errors.known + errors.noisy * np.maximum(self.noise**2 - self.rounding, 0)
        )
        made = []
        for index in indices:
            random = np.random.default_rng([seed, index])
            draws = random.standard_normal((2, tree.n_nodes))
            change = self.change_sd * draws[0, order]
            if self.drift_sd is not None:
                steps = self.drift_sd * random.standard_normal(tree.n_nodes)[order]
                halfway = descend(parent, np.ones(tree.n_nodes), steps) - steps / 2
                halfway -= np.average(halfway, weights=tree.branch_length)
                change *= np.exp(np.clip(halfway, -_LIMIT, _LIMIT) / 2)
            values = self.root + descend(parent, self.kept.copy(), change)[tree.tips]
            values = self.evolve(random)[tree.tips] if self.evolve else values
            values = self.reshape(values) if self.reshape else values
            values += error_sd * draws[1, order[tree.tips]]
            values = impose_ties(values, ties) if ties[-1] < len(values) - 1 else values
            made.append(replace(data, values=values, notes=(), truth=None, groups=None))
        return made

    def resembles(self, other: "NullModel") -> bool:
        """Whether the two are so alike, units aside, that one's replicates can serve for both."""
        enough = min(self.data.tree.n_tips, other.data.tree.n_tips) >= _MANY_TIPS
        plain = all(n.reshape is n.drift_sd is n.evolve is None for n in (self, other))
        return (
            enough and plain and np.allclose(self._outline(), other._outline(), rtol=0.2, atol=1e-4)
        )

    def _outline(self) -> list[float]:
        """The known and the fitted error over a branch's variance, the pull, and the ties."""
        change = float(np.mean(self.change_sd**2))
        errors = [self.errors.known.mean(), self.noise**2 * self.errors.noisy.mean()]
        distinct = len(np.unique(self.data.values)) / len(self.data.values)
        return [*(error / change for error in errors), 1 - float(self.kept.mean()), distinct]

    def less_rounding(self) -> "NullModel":
        """The same null without the part of its fitted noise that the ties will put back."""
        return replace(self, rounding=rounding_variance(self.data.values))


def null_from(fit: GaussianFit) -> NullModel:
    """The null that a fit of BM or OU stands for."""
    length, alpha = fit.data.tree.branch_length, fit.alpha or 0.0
    elapsed = -np.expm1(-2 * alpha * length) / (2 * alpha) if alpha else length
    kept, change_sd = np.exp(-alpha * length), np.sqrt(fit.sigma2 * elapsed)
    return NullModel(fit.data, fit.errors, fit.root, kept, change_sd, fit.fitted_se or 0.0)


def name_ranks(tree: Tree) -> Ints:
    """Each node's place in the alphabet, which rotating the tree does not change."""
    if tree not in _RANKS:
        order = sorted(range(tree.n_nodes), key=tree.spans.__getitem__)
        _RANKS[tree] = np.argsort(order)
    return _RANKS[tree]
