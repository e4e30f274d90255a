"""The words that SPSS and Stata attach to codes."""

import pyarrow as pa

from scoredesk.data.evident_order import evident_order
from scoredesk.io.tables.cells import Arrow, Labels, encoded


def are_shown(column: Arrow, labels: Labels, special: list[float], wanted: bool | None) -> bool:
    if wanted is not None:
        return wanted
    # A 0/1 flag is best left as it is, and a few labels on an amount do not make it a category.
    found = set(column.unique().drop_null().to_pylist()).difference(special)
    return found <= labels.keys() and not found <= {0, 1}


def applied(column: Arrow, labels: Labels) -> Arrow:
    """Each code's label, or the code as text where it has none. Without labels, the column."""
    if not labels:
        return column
    codes = encoded(column)
    pairs = zip(codes.dictionary.to_pylist(), codes.dictionary.cast(pa.string()), strict=True)
    names = [labels.get(code) or text.as_py() for code, text in pairs]
    return pa.array(names, pa.string()).take(codes.indices)


def in_code_order(labels: Labels) -> tuple[str, ...]:
    return tuple(dict.fromkeys(labels[code] for code in sorted(labels)))


def are_a_scale(labels: Labels, *, own_set: bool) -> bool:
    """Whether Stata's codes carry an order, which the file has no way to declare.

    `own_set` says that the set of labels bears the name of its column.
    """
    levels = list(in_code_order(labels))
    # `encode`, like pandas with no order given, numbers the labels alphabetically.
    if len(levels) < 3 or levels in (sorted(levels), sorted(levels, key=str.casefold)):
        return False
    as_pandas_writes = own_set and sorted(labels) == list(range(len(labels)))
    return as_pandas_writes or evident_order(levels) is not None
