"""The ways in which people and programs write "no value"."""

# What may surround a cell without being part of it.
PADDING = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff\x1a\0"

_EVERYWHERE = (
    *("", "N/A", "#N/A", "#NA", "<NA>", "NULL", "(null)", "[NULL]", "\\N", "NaN", "NaT"),
    *("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"),
)
# Among words these can be real levels: NA is North America, and None a kind of collateral.
_AMONG_NUMBERS = (
    *("NA", "N.A.", "None", "nil", "missing", ".", "-", "--", "–", "—", "?"),
    *("无", "空", "缺失"),
)

USUAL_BLANKS = _EVERYWHERE + _AMONG_NUMBERS
# In lower case, as they are compared.
BLANKS = tuple(word.lower() for word in _EVERYWHERE)
BLANKS_AMONG_NUMBERS = tuple(word.lower() for word in USUAL_BLANKS)
