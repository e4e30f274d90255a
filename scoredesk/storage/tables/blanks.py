"""The ways in which people and programs write "no value"."""

import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.storage.tables.cells import Arrow

_EVERYWHERE = (
    *("", "N/A", "#N/A", "#NA", "<NA>", "NULL", "(null)", "[NULL]", "\\N", "NaN", "NaT"),
    *("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"),
)
# Among words these can be real levels: NA is North America, and None a kind of collateral.
_AMONG_NUMBERS = (
    *("NA", "N.A.", "None", "nil", "missing", ".", "-", "--", "–", "—", "?"),
    *("无", "空", "缺失"),
)

SPELLINGS = sorted({form for word in _EVERYWHERE + _AMONG_NUMBERS for form in (word, word.lower())})

_SPELLINGS = pa.array(SPELLINGS)
_LOWER_EVERYWHERE = pa.array([word.lower() for word in _EVERYWHERE])
_LOWER_AMONG_NUMBERS = pa.array([word.lower() for word in _EVERYWHERE + _AMONG_NUMBERS])


def trimmed(text: Arrow) -> Arrow:
    return pc.utf8_trim(text, " \t\r\n\u00a0\u202f\u3000\u200b\ufeff\x1a\0")


def without_usual_blanks(text: Arrow) -> Arrow:
    """A quicker `without_blanks` for numbers, which knows only the exact `SPELLINGS`."""
    return pc.if_else(pc.is_in(text, _SPELLINGS), None, text)


def without_blanks(text: Arrow, *, among_numbers: bool) -> Arrow:
    """Trimmed text, with null for each spelling of a blank."""
    spellings = _LOWER_AMONG_NUMBERS if among_numbers else _LOWER_EVERYWHERE
    return pc.if_else(pc.is_in(pc.ascii_lower(text), spellings), None, text)
