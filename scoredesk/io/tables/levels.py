"""Categories as people type them: `Rent`, `RENT` and `rent` are one level."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Ints
from scoredesk.core.errors import listed
from scoredesk.core.words import fold
from scoredesk.io.tables.cells import Arrow, counted
from scoredesk.io.tables.reading import Reading
from scoredesk.project.input_schema import MOST_DESCRIBED, ColumnSchema, lookalikes, loose_key

# Beyond this the values are keys or free text, where case may tell two of them apart.
MOST_LEVELS = 100_000


def read_levels(name: str, text: Arrow, counts: Ints) -> Reading:
    """Give each of the distinct cells in `text` the commonest spelling of its level."""
    if len(text) > MOST_LEVELS:
        return Reading(text)
    cells, uses = text.to_pylist(), Counter[str]()
    for cell, count in zip(cells, counts.tolist(), strict=True):
        if cell is not None:
            uses[cell] += count
    keys = {cell: loose_key(cell) for cell in uses}
    if len(set(keys.values())) == len(keys):
        return Reading(text, schema=ColumnSchema(lookalikes=lookalikes(uses)))
    usual: dict[str, str] = {}
    # Ties go by the alphabet, so that the order of the rows does not matter.
    for cell in sorted(uses, key=lambda cell: (-uses[cell], cell)):
        usual.setdefault(keys[cell], cell)
    merged = {cell: usual[key] for cell, key in keys.items() if cell != usual[key]}
    spellings = {fold(cell): level for cell, level in merged.items() if fold(cell) != fold(level)}
    schema = ColumnSchema(
        spellings=dict(sorted(spellings.items())) if len(usual) <= MOST_DESCRIBED else {},
        lookalikes=lookalikes(usual.values()),
    )
    # The rarer spellings are not quoted: their rows may yet be sealed.
    kept = listed(sorted(set(merged.values())), 3)
    notice = f"{name!r}: merged {counted(len(merged), 'other spelling')} with {kept}."
    levels = pa.array([merged.get(cell, cell) for cell in cells], text.type)
    return Reading(levels, (notice,), schema=schema)


def read_as_written(text: Arrow) -> Reading:
    """Levels that are not to be respelled."""
    levels = pc.unique(text).drop_null()
    few = len(levels) <= MOST_DESCRIBED
    return Reading(
        text, schema=ColumnSchema(lookalikes=lookalikes(levels.to_pylist() if few else []))
    )
