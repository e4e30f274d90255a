"""Categories as people type them: `Rent`, `RENT` and `rent` are one level."""

import numpy as np
import pyarrow.compute as pc

from scoredesk.core.arrays import Ints
from scoredesk.core.errors import listed
from scoredesk.storage.tables.cells import Arrow
from scoredesk.storage.tables.reading import Reading

# Beyond this the values are keys or free text, where case may tell two of them apart.
MOST_LEVELS = 100_000


def level_key(text: Arrow) -> Arrow:
    """What the spellings of one level have in common, once trimmed."""
    single_spaced = pc.replace_substring_regex(text, "[\\s\u00a0\u3000]+", " ")
    key = pc.utf8_lower(pc.utf8_normalize(single_spaced, "NFKC"))
    # Word processors curl apostrophes and lengthen dashes; people end a word with a full stop.
    for typed, plain in (("[‘’]", "'"), ("[–—]", "-"), (r"(\pL)\.$", r"\1")):
        key = pc.replace_substring_regex(key, typed, plain)
    return key


def read_levels(name: str, text: Arrow, counts: Ints) -> Reading:
    """Give each of the distinct cells in `text` the commonest spelling of its level."""
    if len(text) > MOST_LEVELS:
        return Reading(text)
    spellings = text.dictionary_encode(null_encoding="encode")
    words = spellings.dictionary
    level = level_key(words).dictionary_encode(null_encoding="encode").indices.to_numpy()
    if level.max() + 1 == len(words):
        return Reading(text)
    uses = np.bincount(spellings.indices.to_numpy(), counts)
    # Ties go by the alphabet, so that the order of the rows does not matter.
    order = np.lexsort((pc.rank(words).to_numpy(), -uses, level))
    chosen = words.take(order[np.unique(level[order], return_index=True)[1]][level])
    merged = listed(words.filter(pc.not_equal(words, chosen)).to_pylist(), 3)
    notice = f"{name!r}: merged {merged} with the usual spelling."
    return Reading(chosen.take(spellings.indices), (notice,))
