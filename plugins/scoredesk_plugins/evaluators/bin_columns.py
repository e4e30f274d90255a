"""Columns that a bin table of any kind has only when they say something."""

from scoredesk.sdk import BinStats, Column, Style


def rows_beside_weights(tally: BinStats) -> tuple[Column, ...]:
    if tally.rows is None:
        return ()
    meaning = "How many rows the bin has. Its other counts are weighted."
    return (Column("rows", "Rows", tally.row_counts[0], Style.COUNT, meaning),)


def used_beside(observed: Column, tally: BinStats) -> tuple[Column, ...]:
    if tally.used is None:
        return ()
    meaning = (
        "What the model takes from the bin. Where a bin has few rows or only one class, it is "
        "nearer to neutral than what was observed. An override or a fallback sets it outright."
    )
    key, title = f"{observed.key}_used", f"{observed.title} used"
    return (Column(key, title, tally.encoding, observed.style, meaning, adjusts=observed.key),)
