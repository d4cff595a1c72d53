"""The mean rate of the lineages that are alive at each time, with a 95% band."""

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.effects.problem import EffectProblem
from traitscope.engine.mixture import quantiles
from traitscope.multirate.choice import Lambda, drift_weights
from traitscope.multirate.information import covariances_with
from traitscope.multirate.jumps import as_ratio
from traitscope.multirate.result import Z_95

_TIMES = 41
_SLIGHT = 0.02  # A λ with less of the weight than this is left out.


def rate_curve(
    problem: EffectProblem, lam: Lambda, branches: Flags, middle: float, least_sd: float
) -> dict[str, Floats]:
    """The geometric mean over these branches, trend and drift together, averaged over λ if "auto".

    `least_sd` is that of the trend by its profile, which knows that noise can stand in for it.
    """
    sample = problem.sample
    start, end = sample.depth[sample.parent], sample.depth
    lasting = np.flatnonzero(branches & (sample.length > 0))
    first, last = start[lasting].min(), end[lasting].max()
    times = np.linspace(first, last, _TIMES)
    weights = {d: w for d, w in drift_weights(problem, lam).items() if w > _SLIGHT}
    fits = []
    for drift in weights:
        point = problem.fit(drift).point
        posterior = problem.posterior(drift, problem.smooth(point))
        fits.append((point, posterior, problem.derivatives(drift, point, True)))
    means, sds, alive = (
        np.empty((len(fits), _TIMES)),
        np.empty((len(fits), _TIMES)),
        np.empty(_TIMES, int),
    )
    # Just inside the ends, so that rounded branch lengths do not leave one lineage alone there.
    for at, time in enumerate(np.clip(times, first + 1e-9, last - 1e-3 * (last - first))):
        nodes = lasting[(start[lasting] < time) & (time <= end[lasting])]
        along = (time - start[nodes]) / sample.length[nodes]
        ends = np.concatenate([nodes, sample.parent[nodes]]), np.concatenate([along, 1 - along])
        on_nodes, alive[at] = np.bincount(*ends, len(end)) / len(nodes), len(nodes)
        for row, (point, posterior, (_, information, follows)) in enumerate(fits):
            means[row, at] = on_nodes @ problem.log_rates(point) + point[-1] * (time - middle)
            by_trend = (time - middle + follows[0] @ on_nodes) ** 2
            own = on_nodes @ covariances_with(posterior, on_nodes)
            sds[row, at] = np.sqrt(own + by_trend * max(1 / information[0, 0], least_sd**2))
    shares = np.array(list(weights.values())) / sum(weights.values())
    rate, lower, upper = (
        problem.units.rate * as_ratio(quantiles(shares, means, sds, z)) for z in (0.0, -Z_95, Z_95)
    )
    columns = {"rate": rate, "lower": lower, "upper": upper, "lineages": alive}
    return {"time": times * problem.units.height, **columns}
