"""What generated a simulated data set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.caching import cached_property
from traitscope.checks import whole_number
from traitscope.data.history import History
from traitscope.engine.process import Process, fold
from traitscope.models import SCENARIOS
from traitscope.simulation.draws import Stream, generator
from traitscope.simulation.paths import Paths, bridge, lay_points

if TYPE_CHECKING:
    import pandas as pd

_NAMES = {setting.name for scenario in SCENARIOS.values() for setting in scenario.settings}


@dataclass(frozen=True, eq=False, repr=False)
class Truth:
    """The settings of `simulate`, with defaults filled in, and the history that they gave.

    Each setting is an attribute too, and one that the model lacks is None.

    Attributes
    ----------
    free_values : (n_nodes,)
        The trait at each node before it was folded into the bounds.
    """

    _settings: dict[str, Any]
    process: Process
    free_values: Floats

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and (name in _NAMES or name in self._settings):
            return self._settings.get(name)
        raise AttributeError(f"The truth has no {name}.")

    def __repr__(self) -> str:
        return f"Truth({', '.join(f'{name}={value!r}' for name, value in self.settings.items())})"

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that make the same data on the same tree."""
        return dict(self._settings)

    @property
    def h_over_tau(self) -> float | None:
        """The tree's height in units of τ = L²/σ², if there are two bounds L apart."""
        if self.lower is None or self.upper is None:
            return None
        return self.process.tree.height * self.sigma2 / (self.upper - self.lower) ** 2

    @cached_property
    def node_values(self) -> Floats:
        """The trait at each node; at the tips, before any noise."""
        return frozen(fold(self.free_values, self.lower, self.upper))

    @property
    def node_log_rates(self) -> Floats:
        """The logarithm of the rate at each node."""
        return self.process.log_rates

    @property
    def history(self) -> History | None:
        """The groups along every branch, if the model has groups."""
        return self.process.history

    @cached_property
    def branch_rates(self) -> Floats:
        """The mean rate of the branch above each node; for the root, the rate there."""
        return frozen(self.process.mean_rate(np.arange(len(self.free_values)), 0.0, 1.0))

    @property
    def nodes(self) -> "pd.DataFrame":
        """A row a node: its name, parent, time, value and rate, and its branch's mean rate."""
        import pandas as pd

        tree = self.process.tree
        columns = {
            "name": tree.node_names,
            "parent": tree.parent,
            "time": tree.depth,
            "value": self.node_values,
            "rate": np.exp(self.node_log_rates),
            "branch_rate": self.branch_rates,
        }
        return pd.DataFrame(columns).rename_axis("node")

    def paths(self, steps: int = 200) -> Paths:
        """The trait along every branch, with `steps` steps or more from the root to the last tip.

        The paths are exact at their points and pass through `node_values` whatever `steps` is.
        """
        tree = self.process.tree
        branch, fraction = lay_points(tree, whole_number("steps", steps, 1, 1_000_000))
        if retrace := getattr(self.process, "retrace", None):  # It was simulated in small steps.
            free = retrace(self.root, generator(self.seed, Stream.TRAIT), branch, fraction)
        else:
            draws = generator(self.seed, Stream.PATHS).normal(size=len(branch))
            free = bridge(self.process, self.free_values, branch, fraction, draws)
        time = tree.depth[tree.parent[branch]] + fraction * tree.branch_length[branch]
        value = fold(free, self.lower, self.upper)
        return Paths(tree, frozen(branch, np.int64), frozen(time), frozen(value), frozen(free))
