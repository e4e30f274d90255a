"""Telling a row of totals or subtotals by its figures, whatever it is called."""

from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed

# A total shows in any column that it sums, so a few columns are enough to search.
_SEARCHED_COLUMNS = 4
# How many numbers must add up to a figure before that is no chance: in two columns, or in one.
_FEW_TERMS = 4
_MANY_TERMS = 20
_MOST_SUSPECTS = 5


@np.errstate(invalid="ignore", over="ignore")
def check_no_totals(frame: pd.DataFrame) -> None:
    """Stop at a row that sums all the rows above it, as the first subtotal does, or all below."""
    names = [name for name, kind in frame.dtypes.items() if kind.kind in "if"]
    for step, side in ((1, "above"), (-1, "below")):
        searched = dict.fromkeys([*names[: _SEARCHED_COLUMNS - 1], *names[-1:]])
        suspects = {row for name in searched for row in _suspects(frame[name].to_numpy()[::step])}
        for row in sorted(suspects):
            if _is_total([frame[name].to_numpy()[::step] for name in names], row):
                at = row if step == 1 else len(frame) - 1 - row
                cells = [
                    f"{one:.12g}" if isinstance(one, float) else str(one)
                    for one in frame.iloc[at].dropna()
                ]
                raise ScoreDeskError(
                    f"Row {at + 1:,} of its data, with {listed(cells, 3)}, holds the sums of the "
                    f"rows {side} it. Delete the rows of totals and subtotals."
                )


def _suspects(column: Any) -> list[int]:
    """The first rows whose figure is the sum of those before it, and larger than any of them."""
    # The running sum soon outgrows every figure, and then the rest need not be added up.
    largest = np.fmax.reduce(column)
    if np.nansum(column[:1000]) > largest:
        column = column[:1000]
    figures = np.where(np.isnan(column), 0, column)
    records = np.flatnonzero(figures[1:] > np.maximum.accumulate(figures)[:-1]) + 1
    rows = records[_are_near(figures[records], np.cumsum(figures)[records - 1])]
    return list(rows[rows >= _FEW_TERMS][:_MOST_SUSPECTS].tolist())


def _is_total(columns: list[Floats], row: int) -> bool:
    filled = [column for column in columns if np.isfinite(column[row]) and column[row]]
    terms = [
        np.count_nonzero(np.nan_to_num(column[:row]))
        for column in filled
        # A special code such as 999 recurs, and a running sum may meet it by chance.
        if _are_near(column[row], np.nansum(column[:row]))
        and (column[row] < 99 or np.count_nonzero(column == column[row]) <= 2)
    ]
    sums = [count for count in terms if count > 1]
    if not sums or 2 * len(terms) < len(filled):
        return False
    return bool(max(sums) >= (_FEW_TERMS if len(sums) > 1 else _MANY_TERMS))


def _are_near(figures: Any, sums: Any) -> Any:
    return np.isfinite(figures) & np.isclose(figures, sums, rtol=1e-9, atol=0)
