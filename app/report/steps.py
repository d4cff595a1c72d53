"""The analyses of a report. One list both runs them and writes the script that repeats them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import traitscope as ts
from traitscope.calibration.bootstrap import check_settings
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade, Tree
from traitscope.inference.profiles import grid_convergence
from traitscope.multirate.intervals import RateIntervals
from traitscope.parallel import Progress, work_options

_DEFAULT_CLADES = 2


@dataclass(frozen=True, kw_only=True)
class Settings:
    lam: float | str = "auto"
    ties: str = "rounded"
    lower: float | str | None = "min"
    upper: float | str | None = "max"
    grid: int | str = "auto"
    se: str | None = "auto"
    replicates: int = 199
    seed: int = 0
    clades: Sequence[Clade] = ()

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Step:
    """`name = function(subject, **options)`, where `subject` names the data or an earlier step."""

    name: str
    function: Callable[..., Any]
    subject: str
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, results: dict[str, Any], executor: Executor | None, progress: Progress) -> Any:
        work = work_options(self.function, executor, progress)
        return self.function(results[self.subject], **self.options, **work)

    def source(self) -> str:
        name = self.function.__name__
        arguments = [f"{option}={_literal(value)}" for option, value in self.options.items()]
        if "." in self.function.__qualname__:
            return f"{self.name} = {self.subject}.{name}({', '.join(arguments)})"
        prefix = "ts." if name in ts.__all__ else ""  # type: ignore[attr-defined]
        return f"{self.name} = {prefix}{name}({', '.join([self.subject, *arguments])})"


def plan(data: Dataset, settings: Settings) -> list[Step]:
    """The fits come first, so that a bad setting is refused before any slow work."""
    check_settings(settings.replicates, settings.seed, optional=True)
    clades = [_as_named(data.tree, c) for c in settings.clades or main_clades(data.tree)]
    pick, testing = settings.pick, ("se", "replicates", "seed")
    steps = [
        Step("rates", ts.fit_multirate, "data", pick("lam", "ties", "se")),
        Step("bounded", ts.fit_bounded, "data", pick("lower", "upper", "grid", "se")),
        Step("intervals", ts.rate_intervals, "data", pick("lam", "ties", "se")),
        Step("path", ts.lambda_path, "data", pick("ties", "se")),
        *(
            Step(
                f"clade_{n}",
                RateIntervals.clade,
                "intervals",
                {"clade": clade},
            )
            for n, clade in enumerate(clades, 1)
        ),
        Step("cross_validation", ts.cross_validate, "data", pick("ties", "se", "seed")),
        Step("rate_test", ts.rate_variation_test, "data", pick("ties", *testing)),
        Step("models", ts.compare_models, "data", pick("lower", "upper", *testing)),
        Step("profiles", ts.profile_bounded, "bounded"),
        Step("grids", grid_convergence, "bounded"),
    ]
    return [step for step in steps if settings.replicates or step.name != "rate_test"]


def _as_named(tree: Tree, clade: Clade) -> str | list[str]:
    """A clade's lasting name; or a list of tips as it was given, for the result to comment on."""
    tips = clade if isinstance(clade, int | np.integer | str) else list(clade)
    node = tree.find(tips)
    return tips if isinstance(tips, list) and len(tips) > 2 else tree.node_names[node]


def main_clades(tree: Tree) -> list[int]:
    """The largest clades with at most half of the tips: chosen by the tree, not by their colour."""
    size = tree.clade_tips
    small = 2 * size <= tree.n_tips
    largest = np.flatnonzero(small & ~small[np.maximum(tree.parent, 0)] & (size > 2)).tolist()
    return sorted(largest, key=lambda node: (-size[node], tree.node_names[node]))[:_DEFAULT_CLADES]


def _literal(value: Any) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)
