"""Whether a column suits the log or the logit, and whether it holds percentages."""

import re

import numpy as np

from traitscope.data.scales import Scale, whole_of
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.tables.numbers import Numbers
from traitscope.wording import count

_SAYS_PERCENT = re.compile(r"(?i)%|per.?cent|(?<![a-z])(pct|perc)(?![a-z])")


def divisor(numbers: Numbers, scale: Scale, notes: list[Note]) -> float:
    """What to divide the values by before the transform: 100 for percentages under the logit."""
    values, name = numbers.values, numbers.column.name
    if np.isnan(values).all():
        return 1.0
    signed = numbers.percent.any()
    if signed and len(bare := np.flatnonzero(~numbers.percent & (values > 0) & (values <= 1))):
        raise InputError(
            f"{numbers.column.describe(bare[0])}, but other rows have a % sign, so it could be a "
            "proportion or a percentage. Write them all in one way."
        )
    whole = 1.0
    if scale == "logit":
        whole = _whole(numbers, notes)
    elif signed:
        notes.append(Note("percent-sign", f"Read {name} as percentages, without the % sign."))
    if scale:
        _check_domain(numbers, scale, whole)
    return whole


def _whole(numbers: Numbers, notes: list[Note]) -> float:
    values, name = numbers.values, numbers.column.name
    above, headed = values > 1, _SAYS_PERCENT.search(name)
    whole = 100.0 if numbers.percent.any() else whole_of(values)
    if not (headed or numbers.percent.any()) and 0 < 2 * above.sum() < (values <= 1).sum():
        raise InputError(
            f"{numbers.column.describe(above.argmax())}, but most rows are proportions, between 0 "
            "and 1. Correct it; or if they are all percentages, put % in the heading."
        )
    if whole > 1:
        what = f"{name} as percentages, divided by 100 for the logit"
        notes.append(Note("percentages", f"Took {what}.", method=f"took {what}"))
    elif headed:
        text = (
            f"Took {name} as proportions, because none is above 1. If they are percentages, write "
            "each with its % sign."
        )
        notes.append(Note("proportions", text))
    return whole


def _check_domain(numbers: Numbers, scale: Scale, whole: float) -> None:
    values = numbers.values
    if len(outside := np.flatnonzero((values <= 0) | ((values >= whole) & (scale == "logit")))):
        needs = "above 0" if scale == "log" else f"between 0 and {whole:g}, both excluded"
        more = f" ({count(len(outside), 'row')} in all)" if len(outside) > 1 else ""
        raise InputError(
            f"{numbers.column.describe(outside[0])}, but the {scale} needs values {needs}{more}. "
            f"Correct it, or leave the {scale} off."
        )
