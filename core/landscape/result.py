"""A fitted landscape."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Floats, frozen
from traitscope.bounded.ancestors import Ancestors, Start, WithAncestors, is_uncertain
from traitscope.bounded.settings import Rule
from traitscope.bounded.windows import Interval
from traitscope.bounded.words import bounds_in_words, describe_bound
from traitscope.caching import cached_property
from traitscope.checks import check_numbers, check_times
from traitscope.landscape.equilibrium import find_peaks, long_run_density, relaxation_variance
from traitscope.landscape.likelihood import Detail, node_densities
from traitscope.landscape.potential import Scheme
from traitscope.landscape.search import Family, Point
from traitscope.landscape.shapes import HALF_WIDTH, POWERS, Shape, height_of
from traitscope.landscape.spreading import spread_from
from traitscope.result import Fact, Result, noise_fact
from traitscope.wording import count, format_number

if TYPE_CHECKING:
    import pandas as pd

_POINTS, _DRAWS = 201, 1000
_UNSEEN = 3.0  # A rise toward a bound goes unmentioned if V there is this far above its lowest.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LandscapeFit(Result, WithAncestors):
    """A trait that drifts down a potential V, fitted by maximum likelihood.

    Where V is low the landscape is high: in the long run, the density of lineages is in proportion
    to exp(−V). Ancestors are conditional on the rate and the landscape, but not on the root.

    Attributes
    ----------
    sigma2, root, lower, upper, lower_rule, upper_rule, converged, fitted_se
        As in `BoundedFit`.
    shape
        (a, b, c) in V = a·u⁴ + b·u² + c·u, or the function that was given.
    span
        Where u is −1.5 and 1.5: the bounds, or for a missing one, where the range was closed off.
    k
        The number of fitted parameters: those of `BoundedFit`, and a, b and c.
    numerical_error
        How much the log-likelihood differed with longer steps.
    family, point, detail
        What was maximised, where, and how finely, in the units of a `Sample`.
    """

    sigma2: float
    shape: Shape
    root: float
    lower: float | None
    upper: float | None
    lower_rule: Rule
    upper_rule: Rule
    span: Interval
    log_likelihood: float
    k: int
    numerical_error: float
    converged: bool
    fitted_se: float | None
    family: Family
    point: Point
    detail: Detail

    TABLES = ("landscape", "ancestors")
    DERIVED = ("time_to_equilibrium",)
    REFERENCES = (
        "Boucher, F. C. & Démery, V. (2016). Inferring bounded evolution in phenotypic characters "
        "from phylogenetic comparative data. Systematic Biology 65:651.",
    )

    def potential(self, x: ArrayLike) -> Floats:
        """(n_x,) V at these values of the trait."""
        return height_of(self.shape, self.span, check_numbers(x, "x"))

    @cached_property
    def peaks(self) -> tuple[float, ...]:
        """The trait's values at the tops of the landscape, from low to high.

        A slope that climbs all the way to a bound has no peak.
        """
        return tuple(find_peaks(self.potential, self.span).tolist())

    @cached_property
    def time_to_equilibrium(self) -> float:
        """The time in which the slowest trace of a lineage's start fades by a factor e.

        After three times as long, 5% of it is left. Under OU it is 1/α.
        """
        return relaxation_variance(self.potential, self.span) / self.sigma2

    @cached_property
    def shape_covariance(self) -> Floats | None:
        """(3, 3) Of a, b and c, from the likelihood's curvature. None if they were not fitted."""
        if self.family.given:
            return None
        # The steepest landscapes are slow to evaluate, and their band is wide at any resolution.
        resolution = 1.0 if self.family.is_at_limit(self.point) else 1.5
        detail = self.detail._replace(resolution=resolution)
        return frozen(self.family.shape_covariance(self.point, detail))

    @property
    def landscape(self) -> "pd.DataFrame":
        """A row a value of the trait: x, potential (V), and the long-run density.

        `lower` and `upper` are the ends of a 95% interval for the density at each value.
        """
        import pandas as pd

        return pd.DataFrame(self._curves).set_index("x")

    @cached_property
    def _curves(self) -> dict[str, Floats]:
        x = np.linspace(*self._used, _POINTS)
        height = self.potential(x)
        low = high = density = long_run_density(height, x)
        if self.shape_covariance is not None:
            random = np.random.default_rng(0)
            draws = random.multivariate_normal([0, 0, 0], self.shape_covariance, _DRAWS // 2)
            u = np.interp(x, self.span, (-HALF_WIDTH, HALF_WIDTH))
            changes = np.einsum("dk,xk->dx", np.r_[draws, -draws], u[:, None] ** POWERS)
            low, high = np.quantile(long_run_density(height + changes, x), (0.025, 0.975), axis=0)
            low, high = np.minimum(low, density), np.maximum(high, density)
        return {"x": x, "potential": height, "density": density, "lower": low, "upper": high}

    def density(self, times: ArrayLike, x: ArrayLike, root: Start = "best") -> Floats:
        """(n_times, n_x) The fitted process spreading from the root, as `BoundedFit.density`."""
        likelihood, times, x = self.family.likelihood, check_times(times), check_numbers(x, "x")
        units, uncertain = likelihood.units, is_uncertain(root)
        starts, mass = self._ancestors.root_masses() if uncertain else ([self.root], [1.0])
        start, end = ((np.array(v) - units.centre) / units.spread for v in (starts, x))
        variances = self.sigma2 * times / units.spread**2
        density = spread_from(self._scheme, start, np.array(mass), variances, end) / units.spread
        at_root = self.ancestor_density(0, x) if uncertain else np.where(x == self.root, np.inf, 0)
        density[times == 0] = at_root
        return density

    @cached_property
    def _scheme(self) -> Scheme:
        potential = self.family.landscape(self.point).potential
        return self.family.likelihood.scheme(potential, self.detail._replace(resolution=1.5))

    @property
    def _used(self) -> Interval:
        """The span, less any part that lies too high up the potential to matter."""
        low, high = map(self.family.likelihood.unscale, self._scheme.bounds)
        whole = [a == b for a, b in zip(self._scheme.bounds, self.family.bounds, strict=True)]
        return self.span[0] if whole[0] else low, self.span[1] if whole[1] else high

    @cached_property
    def _ancestors(self) -> Ancestors:
        likelihood = self.family.likelihood
        layout = likelihood.lay_out(self.family.landscape(self.point))
        return Ancestors(
            self.data, likelihood.units, layout, 48, partial(node_densities, self._scheme)
        )

    def estimates(self) -> dict[str, Any]:
        found = {"sigma2": self.sigma2, "root": self.root, **self._coefficients()}
        found |= {"peaks": len(self.peaks), "time_to_equilibrium": self.time_to_equilibrium}
        found |= {"log_likelihood": self.log_likelihood, "converged": self.converged}
        return {f"landscape_{name}": value for name, value in found.items()}

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with a, b, c, `span` and `peaks`."""
        lists = {"span": list(self.span), "peaks": list(self.peaks)}
        return super().to_dict() | self._coefficients() | lists

    def _coefficients(self) -> dict[str, float]:
        return {} if callable(self.shape) else dict(zip("abc", self.shape, strict=True))

    def methods(self) -> list[str]:
        form = (
            "a given potential" if self.family.given else "a quartic potential, a·u⁴ + b·u² + c·u"
        )
        return [
            f"We fitted a landscape, in which the trait drifts down {form} (Boucher & Démery "
            f"2016, Appendix III), by maximum likelihood, with {bounds_in_words(self)}."
        ]

    def heading(self) -> str:
        return f"A landscape: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        terms = ", ".join(f"{name} = {x:.4g}" for name, x in self._coefficients().items())
        time = f"{format_number(self.time_to_equilibrium)} {self.data.time_unit}".strip()
        return [
            ("landscape", self.describe_shape()),
            ("V", (terms or "a function") + (" (given)" if self.family.given else "")),
            ("rate σ²", f"{self.sigma2:.6g}" + ("" if self.family.fits_rate else " (given)")),
            ("root", f"{self.root:.6g}"),
            ("lower bound", describe_bound(self.lower, self.lower_rule)),
            ("upper bound", describe_bound(self.upper, self.upper_rule)),
            ("time to equilibrium", f"{time}: {self.describe_time()}"),
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
        ]

    def remarks(self) -> list[str]:
        unproven = "A fit finds some shape even in Brownian motion, so ask the tests what is real."
        return [] if self.family.given else [unproven]

    def describe_shape(self, digits: int = 4) -> str:
        """Such as "one peak, at 3.2, and a rise toward the upper bound"."""
        tops = find_peaks(self.potential, self.span, at_walls=True)
        if len(tops):
            tops = tops[self.potential(tops) < self.potential(tops).min() + _UNSEEN]
        lower = "low values" if self.lower is None else "the lower bound"
        upper = "high values" if self.upper is None else "the upper bound"
        rises = [side for side, end in zip((lower, upper), self.span, strict=True) if end in tops]
        number = {1: "one peak", 2: "two peaks"}.get(
            len(self.peaks), count(len(self.peaks), "peak")
        )
        where = " and ".join(f"{peak:.{digits}g}" for peak in self.peaks[:4]) + "…" * (
            len(self.peaks) > 4
        )
        if not rises:
            return f"{number}, at {where}" if self.peaks else "flat"
        if self.peaks:
            return f"{number}, at {where}, and a rise toward {' and '.join(rises)}"
        return f"{'a slope up to' if len(rises) == 1 else 'a valley between'} {' and '.join(rises)}"

    def describe_time(self) -> str:
        """What the time to equilibrium means on this tree."""
        ratio = self.data.tree.height / self.time_to_equilibrium
        if ratio < 1:
            return "longer than the tree is old, so the tips have not settled into the landscape"
        if ratio < 3:
            return "shorter than the tree's age, so the tips have partly settled into the landscape"
        return "far shorter than the tree's age, so the tips have settled into the landscape"
