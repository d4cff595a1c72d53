"""The figures of the bounded model's results."""

from traitscope.app.figures import uncertainty
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.density import density_through_time
from traitscope.bounded.result import BoundedFit
from traitscope.inference.profiles import LABELS, BoundedProfiles, GridConvergence


@figures.register
def _fit(fit: BoundedFit) -> dict[str, Entry]:
    return {"density": entry("Density over time", density_through_time, fit)}


@figures.register
def _profiles(found: BoundedProfiles) -> dict[str, Entry]:
    return {
        name: entry(f"Profile of the {LABELS[name]}", uncertainty.profile_curve, found, name)
        for name in found.profiles
    }


@figures.register
def _grids(grids: GridConvergence) -> dict[str, Entry]:
    return {"grid": entry("Log-likelihood by grid size", uncertainty.grid_curve, grids)}
