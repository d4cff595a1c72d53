"""The continuous matrices of a NEXUS file, as RevBayes, ape and Mesquite write them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from traitscope.errors import InputError
from traitscope.readers.limits import MAX_COLUMNS, MAX_MATRIX_TEXT, MAX_TIPS, check_limit
from traitscope.readers.nexus import QUOTED, QUOTED_NAME, Block, quoted, unquote, words
from traitscope.readers.tables.sheets import TableSheet, headed_sheet
from traitscope.wording import count, quote

_TOKEN = re.compile(rf"{QUOTED_NAME}|\S++")
_LABEL = re.compile(rf"(?:^|,)\s*+(\d{{1,9}}+)\s*+({QUOTED}|[^\s,/]*+)(?:{QUOTED_NAME}|[^,])*+")


def read_matrices(blocks: Sequence[Block]) -> tuple[TableSheet, ...]:
    """A sheet for each block, with a column for each character."""
    check_limit(
        sum(len(b.get("matrix")) for b in blocks), MAX_MATRIX_TEXT, "characters in a matrix"
    )
    return tuple(_sheet(block, f"matrix {at}") for at, block in enumerate(blocks, 1))


def _sheet(block: Block, untitled: str) -> TableSheet:
    n_characters = block.size("nchar")
    _check_format(block, n_characters)
    rows = _rows(block, n_characters)
    stated = block.size("ntax") or (block.source.size("ntax") if block.source else 0)
    if 0 < stated < len(rows):
        raise InputError(
            f"Its matrix has more rows than NTAX={stated:,}, or longer ones than "
            f"NCHAR={n_characters:,}. Correct its DIMENSIONS, and spell each taxon in one way."
        )
    for name, values in rows.items():
        if len(values) < n_characters:
            raise _too_short(name, len(values), n_characters)
    names = block.numbered_taxa if all(map(str.isdecimal, rows)) else {}
    records = ([names.get(name, name), *values] for name, values in rows.items())
    header = ["taxon", *_character_names(block, n_characters)]
    return replace(headed_sheet([header, *records]), title=block.title or untitled, is_matrix=True)


def _check_format(block: Block, n_characters: int) -> None:
    if not n_characters:
        raise InputError(
            "Its matrix does not say how many characters it has. Add DIMENSIONS NCHAR."
        )
    check_limit(n_characters, MAX_COLUMNS, "columns")
    items = (block.setting("format", "items") or "").strip("()").split()
    unread = [key for key in ("TRANSPOSE", "NOLABELS") if block.setting("format", key) is not None]
    if unread or len(items) > 1:
        raise InputError(
            f"Its matrix has the format {unread[0] if unread else 'ITEMS'}, which is not read. "
            "Save it with a named row for each taxon and one number a character, or as a table."
        )


def _rows(block: Block, n_characters: int) -> dict[str, list[float]]:
    """DendroPy gets the matrix alone: on a damaged command it can loop for ever."""
    import dendropy

    interleave = " interleave" if block.is_interleaved else ""
    text = (
        f"#NEXUS begin data; dimensions ntax={MAX_TIPS} nchar={n_characters}; "
        f"format datatype=continuous{interleave}; matrix\n{_plain_matrix(block)}\n; end;"
    )
    taxa: dict[str, Any] = {}

    class IndexedTaxa(dendropy.TaxonNamespace):
        """DendroPy searches every taxon for each row, which takes minutes for thousands."""

        def require_taxon(self, label: str, **_: Any) -> Any:
            if label not in taxa:
                taxa[label] = self.new_taxon(label)
                check_limit(len(taxa) + 1, MAX_TIPS, "taxa")
            elif not interleave:
                raise InputError(
                    f"Its matrix has two rows for {quote(label)}. If the second holds further "
                    "characters, add INTERLEAVE to its FORMAT."
                )
            return taxa[label]

    try:
        matrix = dendropy.ContinuousCharacterMatrix.get(
            data=text, schema="nexus", taxon_namespace=IndexedTaxa(), preserve_underscores=True
        )
    except InputError:
        raise
    except Exception as error:  # Damage surfaces as several kinds of error, some with no message.
        raise _damaged(getattr(error, "message", ""), next(reversed(taxa), ""), block) from None
    return {label: matrix[taxon].values() for label, taxon in taxa.items()}


def _plain_matrix(block: Block) -> str:
    """DendroPy knows no mark for a missing number, and only single quotation marks."""
    marks = {"?", "-", "NA", *(block.setting("format", key) for key in ("missing", "gap"))}

    def plain(match: re.Match[str]) -> str:
        token = match[0]
        if token in marks:
            return "nan"
        return token if token[-1].isdigit() and ";" not in token else quoted(unquote(token))

    return _TOKEN.sub(plain, block.get("matrix"))


def _damaged(message: str, last: str, block: Block) -> InputError:
    cell = re.search(r"Invalid value.*?: '(.*)'", message or "")
    fault = f"has {quote(cell[1])} where a number should be" if cell else "ends too soon"
    return InputError(
        f"Its matrix {fault}, in or after the row of {quote(last)}. Each row needs a name without "
        f"bare spaces and {count(block.size('nchar'), 'value')}, with ? for a missing one; a "
        "matrix in several parts needs INTERLEAVE in its FORMAT."
    )


def _too_short(name: str, length: int, n_characters: int) -> InputError:
    return InputError(
        f"Its matrix has {count(length, 'value')} for {quote(name)}, but NCHAR={n_characters:,}. "
        "Write ? for a missing value."
    )


def _character_names(block: Block, n_characters: int) -> list[str]:
    """Characters without a label go by their number."""
    labels = dict(enumerate(words(block.get("charlabels")), 1))
    for number, label in _LABEL.findall(block.get("charstatelabels")):
        labels[int(number)] = unquote(label)
    named = {at: label for at, label in labels.items() if label.strip("_")}
    return [named.get(at, f"character {at}") for at in range(1, n_characters + 1)]
