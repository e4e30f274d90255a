"""Words in a column: the ways of writing "no value", and words that stand among numbers."""

import string

from scoredesk.core.arrays import Ints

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
TRUTHS = {"true": "1", "false": "0"}
# True and false, as databases and the spreadsheets of other countries save them in text.
TRUTH_PAIRS = (
    *(("true", "false"), ("t", "f"), ("wahr", "falsch"), ("vrai", "faux"), ("waar", "onwaar")),
    *(("verdadero", "falso"), ("verdadeiro", "falso"), ("vero", "falso"), ("sant", "falskt")),
    *(("prawda", "faŁsz"), ("ИСТИНА", "ЛОЖЬ")),
)

# A word among numbers is information once this many rows have it. Fewer may be a slip.
FREQUENT = 5
STRAY_SHARE = 0.05
# As few numbers as this may be levels themselves, as in 1, 2, 3, 4+.
FEW_LEVELS = 10

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def fold(text: str) -> str:
    """Trimmed, with A to Z in lower case: what any database can do alike."""
    return text.strip(PADDING).translate(ASCII_LOWER)


def are_slips(cells: int, among: int) -> bool:
    """Whether these cells are too few to say anything of their column."""
    return cells < FREQUENT and cells <= max(STRAY_SHARE * among, among >= FEW_LEVELS)


def are_among_numbers(words: Ints, numbers: Ints) -> bool:
    """Whether a column is one of numbers, from the rows that each word and each number has."""
    rows = int(words.sum() + numbers.sum())
    if len(numbers) <= FEW_LEVELS:
        return len(numbers) > 0 and are_slips(int(words.sum()), rows)
    if words.sum() <= STRAY_SHARE * rows:
        return True
    frequent = words >= FREQUENT
    kinds = frequent.sum() if words[~frequent].sum() <= STRAY_SHARE * rows else len(words)
    return bool(kinds <= min(FEW_LEVELS, len(numbers) // 3))
