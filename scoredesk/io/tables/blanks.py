"""Finding the blanks in a column of text."""

import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.words import BLANKS, BLANKS_AMONG_NUMBERS, PADDING, USUAL_BLANKS
from scoredesk.io.tables.cells import Arrow

SPELLINGS = sorted({form for word in USUAL_BLANKS for form in (word, word.lower())})

_SPELLINGS = pa.array(SPELLINGS)
_LOWER_EVERYWHERE = pa.array(BLANKS)
_LOWER_AMONG_NUMBERS = pa.array(BLANKS_AMONG_NUMBERS)


def trimmed(text: Arrow) -> Arrow:
    return pc.utf8_trim(text, PADDING)


def without_usual_blanks(text: Arrow) -> Arrow:
    """A quicker `without_blanks` for numbers, which knows only the exact `SPELLINGS`."""
    return pc.if_else(pc.is_in(text, _SPELLINGS), None, text)


def without_blanks(text: Arrow, *, among_numbers: bool) -> Arrow:
    """Trimmed text, with null for each spelling of a blank."""
    spellings = _LOWER_AMONG_NUMBERS if among_numbers else _LOWER_EVERYWHERE
    return pc.if_else(pc.is_in(pc.ascii_lower(text), spellings), None, text)
