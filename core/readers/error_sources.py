"""What the option `se` means: a column, a trait of a long table, replicates, or a mapping."""

from typing import Any

from traitscope.arrays import Floats
from traitscope.data.scales import Scale, slope
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.sources import as_table
from traitscope.readers.tables import standard_errors
from traitscope.readers.tables.choice import choose_sheet
from traitscope.readers.tables.numbers import read_numbers
from traitscope.readers.tables.records import Column, Records
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import Table
from traitscope.readers.tables.tip_values import TipMeans


def error_column(records: Records, se: Any) -> str | None:
    if not isinstance(se, str) or (se == REPLICATES and se not in records.traits):
        return None
    if se == "fit" and records.name_of(se) != se:
        raise InputError('To fit one common standard error, give se="fit" to the fit function.')
    return records.column(se).name


def tip_errors(
    se: Any, table: Table, records: Records, means: TipMeans, scale: Scale, notes: list[Note]
) -> Floats | None:
    """Each tip's standard error on the fitted scale."""
    if se is None:
        return None
    if hasattr(se, "items"):
        own = choose_sheet(as_table(se), means.names).records.checked()
        numbers = read_numbers(own, own.only_trait(), table.decimal)
        errors = standard_errors.named_errors(own, numbers, means)
    elif not isinstance(se, str):
        raise InputError(f'se is the name of a column, "{REPLICATES}", a Series or a dict.')
    elif se == REPLICATES and se not in records.traits:
        return standard_errors.replicate_errors(means, scale, notes)
    elif records.long and se in records.long.rows:
        numbers = read_numbers(records, records.column(se), table.decimal)
        errors = standard_errors.named_errors(records, numbers, means)
    else:
        numbers = read_numbers(records, Column(records.layout, se, se, means.rows), table.decimal)
        notes += numbers.notes
        errors = standard_errors.column_errors(numbers, means)
    if scale:
        how = f"to the {scale} scale by the delta method"
        text = f"Standard errors were carried {how}."
        notes.append(Note("delta-method", text, method=f"carried standard errors {how}"))
    return errors * slope(means.mean, scale)
