"""Checking all that an evaluator returns, and rebuilding it from the SDK's own plain types."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.plugin_host.charts import checked_chart
from scoredesk.plugin_host.returned import instance, items, member, number, text, wrong
from scoredesk.sdk import Evaluation, Figure, Metric, Rating, Style, Table, Threshold
from scoredesk.sdk.tables import Cell

# Each of these takes a widget of its own in the window.
_MOST_SHOWN = 200


def checked_evaluation(found: object) -> Evaluation:
    """Metrics alone will do. A threshold comes without its `move`, which is the plugin's code."""
    if found is None:
        raise ScoreDeskError("It returned None, not an sdk.Evaluation. Is a `return` missing?")
    if not isinstance(found, Evaluation):
        return Evaluation(checked_metrics(found, "the metrics"))
    given = _keyed(found.tables, "the tables")
    tables = tuple(_table(table, key) for key, table in given)
    metrics = checked_metrics(found.metrics, "the metrics")
    threshold = None
    if found.threshold is not None:
        own = instance(found.threshold, Threshold, "the threshold")
        # The fronts know the matrix among the tables by its being the same object.
        same = (table for (_, one), table in zip(given, tables, strict=True) if one is own.matrix)
        threshold = _threshold(own, next(same, None) or _table(own.matrix, "matrix"))
    evaluation = Evaluation(
        metrics,
        tuple(map(checked_chart, items(found.charts, "the charts", _MOST_SHOWN))),
        tables,
        tuple(dict.fromkeys(_texts(found.headline, "the headline"))),
        {
            name: checked_metrics(some, f"the baseline {name!r}")
            for name, some in _named(found.baselines, "the baselines")
        },
        tuple(map(_rating, items(found.ratings, "the ratings", _MOST_SHOWN))),
        _texts(found.notices, "the notices"),
        threshold,
    )
    _check_keys((chart.key for chart in evaluation.charts), "the charts")
    _check_keys((table.key for table in tables), "the tables")
    named = {*evaluation.headline, *(rating.metric for rating in evaluation.ratings)}
    keys = [metric.key for metric in metrics]
    if unknown := sorted(named.difference(keys)):
        raise ScoreDeskError(
            f"Its headline or ratings name {listed(unknown)}, which it lacks. "
            f"The keys of its metrics are {listed(keys)}."
        )
    return evaluation


def checked_metrics(found: object, part: str) -> tuple[Metric, ...]:
    """From metrics, numbers or (name, number) pairs; or a dict or Series of numbers by name."""
    metrics = []
    if isinstance(found, tuple) and len(found) == 2 and isinstance(found[0], str):
        found = [found]
    for at, (key, one) in enumerate(_keyed(found, part), 1):
        if isinstance(one, tuple | list) and len(one) == 2 and isinstance(one[0], str):
            key, one = text(one[0], part), one[1]
        name = key or ("value" if at == 1 else f"value_{at}")
        metrics.append(_metric(one, name, f"the metric {key!r}" if key else f"one of {part}"))
    _check_keys((metric.key for metric in metrics), part)
    return tuple(metrics)


def _metric(found: object, key: str, part: str) -> Metric:
    if isinstance(found, Figure):
        raise wrong(found, part, "a metric: give it its value with `.of(value)`")
    if not isinstance(found, Metric):
        style = Style.COUNT if isinstance(found, Integral) else Style.DECIMAL
        return Figure(key, key, style).of(number(found, part), "")
    key = text(found.key, f"the key of {part}")
    of = f"of the metric {key!r}"
    value = number(found.value, f"the value {of}")
    return Metric(
        key,
        text(found.title, f"the title {of}") or key,
        value if math.isfinite(value) else None,
        member(found.style, Style, f"the style {of}"),
        text(found.help, f"the help {of}"),
        text(found.note, f"the note {of}"),
    )


def _table(found: object, key: str) -> Table:
    """A DataFrame's index is its first column, unless that only counts the rows."""
    if isinstance(found, pd.DataFrame):
        counted = isinstance(found.index, pd.RangeIndex) and found.index.name is None
        frame: Any = found if counted else found.reset_index(allow_duplicates=True)
        found = Table(key or "table", key or "Table", frame.columns, frame)
    table = instance(found, Table, "one of the tables")
    key = text(table.key, "the key of a table")
    of = f"of the table {key!r}"
    header = _texts(table.header, f"the header {of}")
    if not header:
        raise wrong(table.header, f"the header {of}", "a title for each column")
    given: object = table.rows
    if isinstance(given, pd.DataFrame):
        given = given.itertuples(index=False)
    rows = []
    for at, row in enumerate(items(given, f"the rows {of}"), 1):
        cells = items(row, f"row {at} {of}")
        if len(cells) != len(header):
            raise ScoreDeskError(
                f"Row {at} {of} does not match its header: it has {len(cells)} of {len(header)} "
                "cells."
            )
        label, *rest = cells
        part = f"a cell in row {at} {of}"
        first = _cell(label, header[0], part) if isinstance(label, Metric) else text(label, part)
        rows.append((first, *(_cell(*pair, part) for pair in zip(rest, header[1:], strict=True))))
    title = text(table.title, f"the title {of}") or key
    return Table(key, title, header, tuple(rows), text(table.help, f"the help {of}"))


def _cell(found: object, column: str, part: str) -> Cell:
    is_text = isinstance(found, str | bool | np.bool_ | pd.Interval)
    return text(found, part) if is_text else _metric(found, column, part)


def _threshold(found: Threshold, matrix: Table) -> Threshold:
    def value(given: object, part: str) -> float:
        """It may be infinite, so as to flag every row or none."""
        if math.isnan(result := number(given, part)):
            raise wrong(given, part, "a number")
        return result

    move: object = found.move
    if not callable(move):
        raise wrong(move, "the threshold's move", "a function")
    return Threshold(
        value(found.value, "the threshold's value"),
        text(found.scale, "the threshold's scale") or "threshold",
        text(found.rule, "the threshold's rule"),
        matrix,
        checked_metrics(found.metrics, "the threshold's metrics"),
        {
            name or "threshold": value(best, f"the best threshold {name!r}")
            for name, best in _named(found.best, "the best thresholds")
        },
        _unbound,
        None if found.usual is None else value(found.usual, "the usual threshold"),
    )


def _unbound(threshold: float) -> NoReturn:
    raise NotImplementedError("Whoever runs the evaluator gives its threshold a `move`.")


def _rating(found: object) -> Rating:
    rating = instance(found, Rating, "one of the ratings")
    parts = rating.scale, rating.metric, rating.reading, rating.bands
    return Rating(*(text(one, "a part of a rating") for one in parts))


def _texts(found: object, part: str) -> tuple[str, ...]:
    return tuple(text(one, f"an item of {part}") for one in items(found, part, _MOST_SHOWN))


def _named(found: object, part: str) -> list[tuple[str, Any]]:
    if not isinstance(found, Mapping | pd.Series) and items(found, part):
        raise wrong(found, part, "a dict by name")
    return _keyed(found, part)


def _keyed(found: object, part: str) -> list[tuple[str, Any]]:
    """Each item with its name, which is empty for those of a list."""
    if isinstance(found, Mapping | pd.Series):
        pairs = items(found.items(), part, _MOST_SHOWN)
        return [(text(key, f"a name in {part}"), one) for key, one in pairs]
    return [("", one) for one in items(found, part, _MOST_SHOWN)]


def _check_keys(keys: Iterable[str], part: str) -> None:
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        raise ScoreDeskError(f"Among {part}, it repeats the key {listed(repeated)}.")
