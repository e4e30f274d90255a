"""Small tables of results as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from scoredesk.sdk.figures import Column, Figure, Metric

Cell: TypeAlias = str | Metric


@dataclass(frozen=True)
class Table:
    """Each row starts with its label. A `Metric` cell brings its own style, help and note."""

    key: str
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    help: str = ""

    @property
    def keys(self) -> list[str]:
        """For programs: each column's metric's key or, where it has no one metric, its title."""
        found = []
        for title, *cells in zip(self.header, *self.rows, strict=True):
            keys = {cell.key for cell in cells if isinstance(cell, Metric)}
            found.append(keys.pop() if len(keys) == 1 else str(title))
        return found

    @property
    def texts(self) -> list[list[str]]:
        """The rows as they are shown."""
        return [[cell if isinstance(cell, str) else cell.text for cell in row] for row in self.rows]

    @property
    def values(self) -> list[list[str | float | None]]:
        """The rows unrounded; None where a figure is undefined."""
        return [[c if isinstance(c, str) else c.value for c in row] for row in self.rows]

    @property
    def transposed(self) -> "Table":
        first, *rows = zip(self.header, *self.rows, strict=True)
        return Table(self.key, self.title, tuple(map(str, first)), tuple(rows), self.help)


def metric_rows(
    key: str,
    title: str,
    heading: str,
    rows: Iterable[tuple[str, Sequence[Metric]]],
    help: str = "",
) -> Table:
    """A row for each labelled set of metrics, and a column for each metric that any of them has."""
    found = [(label, {metric.key: metric for metric in metrics}) for label, metrics in rows]
    titles = {name: metric.title for _, metrics in found for name, metric in metrics.items()}
    cells = tuple((label, *(metrics.get(name, "") for name in titles)) for label, metrics in found)
    return Table(key, title, (heading, *titles.values()), cells, help)


def column_rows(
    labels: Sequence[str], columns: Sequence[Column], undefined: Mapping[str, str] | None = None
) -> list[tuple[str, list[Metric]]]:
    """Columns as rows for `metric_rows`. `undefined` says, by key, why a column may hold NaN."""
    why = undefined or {}
    return [
        (
            label,
            [
                Figure(c.key, c.title, c.style, c.help).of(c.values[at], why.get(c.key, ""))
                for c in columns
            ],
        )
        for at, label in enumerate(labels)
    ]
