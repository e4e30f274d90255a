"""Each kind of key in SQL, and how the engine's answer for it is read back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Floats, ratio
from scoredesk.core.grid import Grid
from scoredesk.core.lots import count_distinct, scrambled
from scoredesk.core.values import as_written
from scoredesk.data.groupings import ByBin, ByMonth, ByScore, ByValue
from scoredesk.engines.columns import Columns
from scoredesk.engines.query import Value
from scoredesk.project.state import ColumnType

_HALVINGS = 24


@dataclass(frozen=True)
class Keyed:
    """`read` takes the engine's column for each of `values`, then the mean of each of `means`."""

    values: Sequence[Value]
    read: Callable[..., Any]
    means: Sequence[str] = ()


def numbers_of(cells: pa.ChunkedArray) -> Floats:
    return np.asarray(cells.cast(pa.float64()).to_numpy() + 0.0)


def step_means(steps: pa.ChunkedArray, sums: Floats, weights: Floats) -> Floats:
    """Over all of a step's entries, or its rows would not tie across samples and outcomes."""
    places = np.unique(numbers_of(steps), return_inverse=True)[1]
    return ratio(*(np.bincount(places, line).astype(float) for line in (sums, weights)))[places]


def by_value(columns: Columns, key: ByValue, grid: Grid | None) -> Keyed:
    variable = columns.project.variables[key.name]
    cell = columns.cell(key.name, numeric=variable.type is ColumnType.NUMBER)
    if cell.number is None:
        text = Value(cell.text or "", is_text=True)
        return Keyed([text], lambda cells: pd.array(cells.cast(pa.string()), dtype="str"))
    values = [Value(cell.number if grid is None else columns.on_grid(cell, grid))]
    values += [] if cell.text is None else [Value(cell.text, is_text=True)]

    def read(cells: pa.ChunkedArray, words: pa.ChunkedArray | None = None) -> Any:
        numbers = numbers_of(cells)
        if cell.narrow:
            own = slice(None) if grid is None else ~np.isin(numbers, grid.edges)
            numbers[own] = as_written(numbers[own].astype(np.float32))
        if variable.type is ColumnType.DATE:
            return numbers.astype("datetime64[D]").astype("datetime64[us]")
        if words is None:
            return numbers
        return np.where(words.is_valid().to_numpy(), words.to_numpy(), numbers.astype(object))

    def read_means(*found: Any) -> Floats:
        starts, means = numbers_of(found[0]), found[-1]
        # A special code has a step of its own, and must not be moved by rounding error.
        return np.where(np.isclose(means, starts, 1e-9, 0) | np.isnan(means), starts, means)

    if key.mean and grid is not None and cell.text is None:
        return Keyed(values, read_means, [columns.query.say.double(cell.number)])
    return Keyed(values, read)


def by_month(columns: Columns, key: ByMonth) -> Keyed:
    def read(cells: pa.ChunkedArray) -> Any:
        return numbers_of(cells).astype("datetime64[M]").astype("datetime64[us]")

    return Keyed([Value(columns.month(key.name))], read)


def by_bin(columns: Columns, key: ByBin) -> Keyed:
    number = columns.by_bin(key.name, key.bins, range(key.bins.size))
    return Keyed([Value(number)], lambda cells: numbers_of(cells).astype(np.int64))


def by_points(columns: Columns, key: ByScore) -> Keyed:
    """They are added up as whole numbers, so that equal scores are equal to the last digit."""
    assert key.decimals is not None
    decimals, scale = key.decimals, 10.0**key.decimals
    whole = [(np.array(lines) * scale).round() for lines in key.figures]

    def read(*lines: pa.ChunkedArray) -> Floats:
        points = np.column_stack([numbers_of(line) for line in lines]) / scale
        return np.asarray((points + key.base).round(decimals))

    return Keyed([Value(_sum(columns, key, whole, at)) for at in range(len(key.base))], read)


def by_sums(columns: Columns, key: ByScore, sampled: Floats) -> Keyed:
    """`sampled` are the sums of the rows at hand, from which the size of a step is found.

    With several lines, the rows of a step also share the line that is largest.
    """
    query, say, size = columns.query, columns.query.say, len(key.base)
    figures = [np.array(lines) for lines in key.figures]
    lines = [
        query.named(f"{_sum(columns, key, figures, at)} + {say.literal(base)}")
        for at, base in enumerate(key.base)
    ]
    # Only the differences between classes mean anything.
    spans = lines if size == 1 else [f"({line} - {lines[0]})" for line in lines[1:]]
    step = say.literal(_step(sampled if size == 1 else sampled[:, 1:] - sampled[:, :1], key.steps))
    places = [say.floor(f"{span} / {step}") for span in spans]
    if size > 1:
        top = query.named(f"GREATEST({', '.join(lines)})")
        whens = " ".join(f"WHEN {line} THEN {at}" for at, line in enumerate(lines))
        places.append(f"(CASE {top} {whens} END)")
    # No two steps get the same number, since these factors share no short multiple.
    factors = [1.0, *np.sqrt(np.arange(2, len(places) + 1) + np.pi).tolist()]
    mixed = " + ".join(
        f"{one} * {say.literal(by)}" for one, by in zip(places, factors, strict=True)
    )
    return Keyed([Value(query.named(mixed))], lambda _, *means: np.column_stack(means), lines)


def _sum(columns: Columns, key: ByScore, figures: Sequence[Floats], line: int) -> str:
    parts = [
        columns.by_bin(one.name, one.bins, own[line].tolist())
        for one, own in zip(key.variables, figures, strict=True)
    ]
    return columns.query.named(" + ".join(parts) or columns.query.say.literal(0.0))


def _step(sampled: Floats, most: int) -> float:
    """The finest at which the sample fills no more than so many steps."""
    sampled = np.nan_to_num(sampled, nan=np.nanmax(sampled, initial=0))  # rows without a score
    step = float(np.ptp(sampled)) or 1.0
    for _ in range(_HALVINGS):
        keys = np.zeros(len(sampled), np.uint64)
        for line in np.floor(sampled.T / (step / 2)).astype(np.int64):
            keys = scrambled(keys + line.view(np.uint64))
        if count_distinct(keys) > most:
            break
        step /= 2
    return step
