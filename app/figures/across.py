"""The figures of the results that span models: tests, verdicts and many fits."""

from traitscope.app.figures import many
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.uncertainty import null_histogram
from traitscope.calibration.result import BootstrapTest
from traitscope.calibration.tested import Tested
from traitscope.inference.comparison import ModelComparison
from traitscope.inference.many_result import ManyFits
from traitscope.inference.questions import BoundsVerdict
from traitscope.inference.verdicts import Verdicts


@figures.register
def _test(test: BootstrapTest) -> dict[str, Entry]:
    return {"null": entry("The data among simulations", null_histogram, test)}


def tested(found: Tested) -> dict[str, Entry]:
    """The figure of its test, if that was run."""
    return _test(found.test) if found.test else {}


@figures.register
def _bounds(found: BoundsVerdict) -> dict[str, Entry]:
    return {
        null: entry(f"The bounds against {null.upper()}", null_histogram, test)
        for null, test in found.tests.items()
    }


@figures.register
def _comparison(comparison: ModelComparison) -> dict[str, Entry]:
    return _bounds(comparison) or figures(comparison.bounded)


@figures.register
def _verdicts(found: Verdicts) -> dict[str, Entry]:
    rates = entry("The rates against one constant rate", null_histogram, found.rates)
    return {"rates": rates, **_bounds(found.bounds)}


@figures.register
def _many(result: ManyFits) -> dict[str, Entry]:
    found = {}
    for number, trait in enumerate(result.tip_rates["trait"].unique(), 1):
        found["tip_rates" if number == 1 else f"tip_rates_{number}"] = entry(
            "Tip rates across trees", many.tip_rates_across_trees, result, trait=trait
        )
    if result.replicates:
        found["verdicts"] = entry("Verdicts across trees", many.p_values, result)
    return found
