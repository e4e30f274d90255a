"""The words that SPSS and Stata attach to codes."""

from collections import Counter

import pyarrow as pa

from scoredesk.core.numerals import read_numeral
from scoredesk.core.words import STRAY_SHARE, fold
from scoredesk.data.evident_order import evident_order
from scoredesk.io.tables.cells import Arrow, Labels, encoded
from scoredesk.project.read_options import ReadOptions


def are_shown(column: Arrow, labels: Labels, special: list[float], options: ReadOptions) -> bool:
    if options.value_labels is not None:
        return options.value_labels
    counts = column.drop_null().value_counts()
    rows = dict(zip(counts.field(0).to_pylist(), counts.field(1).to_pylist(), strict=True))
    found = rows.keys() - special
    named, unnamed = found & labels.keys(), found - labels.keys()
    # A 0/1 flag is best left as it is, and a few labels on an amount do not make it a category.
    if named <= {0, 1} or not unnamed:
        return not named <= {0, 1}
    rare = sum(rows[code] for code in unnamed) <= STRAY_SHARE * sum(rows.values())
    return rare and len(named) >= max(len(unnamed), 2) and not options.version_1


def codes(labels: Labels) -> dict[str, float]:
    """For a column that keeps its numbers: the number that each label, folded, stands for."""
    uses = Counter(map(fold, labels.values()))
    return {
        key: code
        for code, label in labels.items()
        if (key := fold(label)) and uses[key] == 1 and not isinstance(code, str)
        if read_numeral(key, ".", either_mark=True) is None
    }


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
