"""Computing formulas on a table's raw columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.formula.evaluate import evaluate
from scoredesk.core.formula.tree import Column, Expression, Type
from scoredesk.core.values import Values, as_values
from scoredesk.project.derived import Formulas


def values_of(expression: Expression, frame: pd.DataFrame) -> Values:
    """A value for each row. A condition's `numbers` are 1, 0 or NaN."""
    return evaluate(expression, lambda column: read_column(column, frame), len(frame))


def read_column(column: Column, frame: pd.DataFrame) -> Values:
    if column.name not in frame.columns:
        raise not_found("column", column.name, frame.columns)
    series = frame[column.name]
    if column.type is Type.DATE:
        return Values(_days(series))
    if column.type is Type.NUMBER:
        return Values(as_values(series, numeric=True, words=True).numbers)
    if column.among_numbers:
        words = as_values(series, numeric=True, words=True).words
        return words or Values(np.full(len(series), np.nan), ())
    return as_values(series, numeric=False)


def _days(series: "pd.Series[Any]") -> Any:
    if series.dtype.kind != "M":
        if series.notna().any():
            raise ScoreDeskError(f"{series.name!r} should hold dates.")
        return np.full(len(series), np.nan)
    days = series.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.view(np.int64))


def column_of(expression: Expression, frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """A formula's values as a column like any other: floats, a categorical, or dates."""
    values = values_of(expression, frame)
    cells: Any = values.numbers
    if values.levels is not None:
        codes = values.per_row(range(len(values.levels)), blank=-1)
        cells = pd.Categorical.from_codes(codes, pd.Index(values.levels, dtype="str"))
        cells = cells.remove_unused_categories()
    elif expression.type is Type.DATE:
        cells = cells.astype("datetime64[D]").astype("datetime64[us]")
    return pd.Series(cells, frame.index, name=name, copy=False)


def with_derived(formulas: Formulas, frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """With those of the named columns that are derived. One that the frame has is replaced."""
    derived = [name for name in names if name in formulas.derived]
    return joined(frame, [column_of(formulas.expression(name), frame, name) for name in derived])


def joined(frame: pd.DataFrame, columns: list["pd.Series[Any]"]) -> pd.DataFrame:
    if not columns:
        return frame
    kept = frame.drop(columns=[column.name for column in columns], errors="ignore")
    return pd.concat([kept, *columns], axis=1)
