"""Each tip's standard error: from a column, from a table of its own, or from replicate rows."""

from dataclasses import replace

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.data.names import named
from traitscope.data.scales import Scale, slope
from traitscope.errors import InputError
from traitscope.notes import Note, change
from traitscope.readers.tables.numbers import Numbers
from traitscope.readers.tables.records import Records
from traitscope.readers.tables.tip_values import TipMeans, tip_means
from traitscope.wording import count, quote, some

REPLICATES = "replicates"


def column_errors(numbers: Numbers, means: TipMeans) -> Floats:
    """The standard error of each tip's mean, from those of its rows; NaN if none has one."""
    column, errors = numbers.column, numbers.values / means.divisor
    _check_percent(numbers, means)
    if len(negative := np.flatnonzero(errors < 0)):
        raise InputError(
            f"{column.describe(negative[0])}, but a standard error cannot be negative. Correct it."
        )
    if np.isnan(errors).all():
        raise InputError(f"{quote(column.name)} has no standard error for any tip with a value.")
    given = means.total(1.0 - np.isnan(errors))
    squares = means.total(np.nan_to_num(errors) ** 2)
    return np.sqrt(squares / np.where(given > 0, given * means.n, np.nan))


def named_errors(records: Records, numbers: Numbers, means: TipMeans) -> Floats:
    """Standard errors from rows of their own; NaN for a species that has none."""
    _check_percent(numbers, means)
    errors = tip_means(records, numbers, means.names, None, []).mean / means.divisor
    if negative := named(means.names, errors < 0):
        raise InputError(f"The standard error of {some(negative)} is negative. Correct it.")
    if np.isnan(errors[means.n > 0]).all():
        raise InputError("There is no standard error for any tip with a value.")
    return errors


def _check_percent(numbers: Numbers, means: TipMeans) -> None:
    if numbers.percent.any() and not means.in_percent:
        raise InputError(
            f"{numbers.column.describe(numbers.percent.argmax())}, but the trait is not a "
            "percentage. Give standard errors in the trait's own unit."
        )


def replicate_errors(means: TipMeans, scale: Scale, notes: list[Note]) -> Floats:
    """s/√n on the fitted scale. A species whose rows show no spread borrows the pooled s."""
    deviations = (means.values - means.mean[means.tips]) * slope(means.mean, scale)[means.tips]
    squares, freedom = means.total(deviations**2), np.maximum(means.n - 1, 0)
    if not squares.any():
        raise InputError(
            "Standard errors from replicates need a species with rows that differ, and none has."
        )
    pooled = squares.sum() / freedom.sum()
    source = "from the spread of each species' rows"
    text = f"Standard errors come {source}."
    notes.append(Note("replicate-errors", text, method=f"took standard errors {source}"))
    notes += change(
        "pooled-error",
        f"Used the pooled standard deviation, {np.sqrt(pooled):.4g}, for species with one row or "
        "equal rows",
        named(means.names, (squares == 0) & (means.n > 0)),
    )
    variance = np.where(squares > 0, squares / np.maximum(freedom, 1), pooled)
    return np.sqrt(variance / np.maximum(means.n, 1))


def fill_errors(data: Dataset) -> Dataset:
    """Give the median standard error to the tips whose own is missing (NaN).

    So too if the exact tips all have one value, as a lone one does: with the root at that value,
    the likelihood would grow without limit as the rate fell to zero.
    """
    if data.se is None:
        return data
    if not (data.se > 0).any():
        return replace(data, se=None)
    typical, names = float(np.median(data.se[data.se > 0])), data.tree.tip_names
    missing, exact = np.isnan(data.se), data.se == 0
    lone = exact & (len(set(data.values[exact])) == 1) & (data.tree.depth[data.tree.tips] > 0)
    took = f"Took the median standard error, {typical:.4g}, for"
    none = f"{took} {count(missing.sum(), 'tip')} that had none"
    zero = f"{took} 0, as one exact value would draw the rate to zero"
    notes = [
        *change("imputed-error", none, named(names, missing)),
        *change("imputed-error", zero, named(names, lone)),
    ]
    return replace(data, se=np.where(missing | lone, typical, data.se), notes=(*data.notes, *notes))
