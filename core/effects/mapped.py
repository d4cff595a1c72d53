"""A process whose rate and optimum depend on a mapped history."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.caching import cached_property
from traitscope.data.groups import Groups, from_states
from traitscope.data.history import History
from traitscope.engine.process import Process
from traitscope.engine.pruning import descend


@dataclass(frozen=True, eq=False, kw_only=True)
class Mapped(Process):
    """Each state multiplies a branch's mean rate by its factor, and adds its step to the optimum.

    Attributes
    ----------
    factors, steps : (n_states,)
    seen
        Whether the states at the tips are given with the data.
    """

    states: History
    factors: Floats
    steps: Floats
    seen: bool = True

    @property
    def history(self) -> History:
        return self.states

    @property
    def groups(self) -> Groups | None:
        last = self.states.state[self._segment(self.tree.tips, 1.0)]
        return (
            from_states("group", [[self.states.states[at]] for at in last]) if self.seen else None
        )

    @property
    def log_rates(self) -> Floats:
        nodes = np.arange(self.tree.n_nodes)
        return self.node_log_rates + np.log(
            self.factors[self.states.state[self._segment(nodes, 1.0)]]
        )

    def mean_rate(self, branch: Ints, start: Floats | float, end: Floats | float) -> Floats:
        at, gathered = self._ends, np.cumsum(np.diff(self._ends) * self.factors[self.states.state])
        total = [np.interp(branch + x, at, np.append(0.0, gathered)) for x in (start, end)]
        last = self.factors[self.states.state[self._segment(branch, end)]]
        span = np.broadcast_to(end - start, last.shape)
        factor = np.divide(total[1] - total[0], span, out=last, where=(span > 0) & (branch > 0))
        return factor * super().mean_rate(branch, start, end)

    def centre(self, branch: Ints, fraction: Floats | float) -> Floats:
        history, segment = self.states, self._segment(branch, fraction)
        target, kept = self.steps[history.state], np.exp(-self.alpha * history.time)
        at_end = descend(previous := history.previous(self.tree), kept, target * (1 - kept))
        at_start = np.append(at_end, 0.0)[previous][segment]
        elapsed = (branch + fraction - self._ends[segment]) * self.tree.branch_length[branch]
        pulled = target[segment] + (at_start - target[segment]) * np.exp(-self.alpha * elapsed)
        return super().centre(branch, fraction) + pulled

    @cached_property
    def _ends(self) -> Floats:
        """Where the segments start and end, on a line along which branch i runs from i to i + 1."""
        history = self.states
        length = np.maximum(self.tree.branch_length[history.branch], 1e-300)
        return np.append(1.0, history.branch + 1 - history.before_end / length)

    def _segment(self, branch: Ints, fraction: Floats | float) -> Ints:
        """The root takes the first."""
        found = np.searchsorted(self._ends, branch + fraction) - 1
        return np.maximum(found, np.searchsorted(self.states.branch, branch))
