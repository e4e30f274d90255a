"""One scan that counts all the rows by several sets of keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind, read_outcome
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.engines.columns import Columns
from scoredesk.engines.condensed import CountedDivider, Entries
from scoredesk.engines.keys import numbers_of
from scoredesk.engines.query import Value
from scoredesk.engines.strata import Strata, refuse_faulty_weights, stratum
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress


@dataclass(frozen=True)
class TargetReading:
    """`levels` are the target's values or, of an amount, those that are left out.

    An amount is totalled from its `centre`, or its sum of squares would cancel.
    """

    levels: tuple[str, ...] = ()
    centre: float | None = None


@dataclass(frozen=True, eq=False)
class Counted:
    """For each of the `entries`: its keys, its weight, and each weighted sum that was asked for.

    `census` has the table's rows in each stratum.
    """

    entries: Entries
    keys: list[pa.ChunkedArray]
    weights: Floats
    sums: Mapping[str, Floats]
    census: Mapping[int, int]


def count_by(
    columns: Columns,
    target: TargetReading,
    sets: Sequence[Sequence[Value]],
    sums: Sequence[str],
    progress: Progress,
) -> list[Counted]:
    project, query = columns.project, columns.query
    totals = {"rows": "COUNT(*)"}
    weighed = {sql: sql for sql in sums}
    if project.target is not None and target.centre is not None:
        y = columns.number(project.target.column)
        centred = query.named(f"{y} - {query.say.literal(target.centre)}")
        weighed |= {"y": centred, "y squared": f"{centred} * {centred}"}
    times = ""
    if project.target is not None and project.weight is not None:
        weight = columns.number(project.weight)
        times, totals["weight"] = f"{weight} * ", f"SUM({weight})"
        weighed["weight squared"] = weight
    totals |= {name: f"SUM({times}({sql}))" for name, sql in weighed.items()}
    strata = Value(stratum(columns, target.levels))
    answers = query.grouped([[strata, *keys] for keys in sets], list(totals.values()), progress)
    found = []
    for keys, (codes, *rest) in zip(sets, answers, strict=True):
        figures = dict(zip(totals, map(numbers_of, rest[len(keys) :]), strict=True))
        found.append(
            _counted(
                project, target, numbers_of(codes).astype(np.int64), rest[: len(keys)], figures
            )
        )
    return found


def _counted(
    project: Project,
    target: TargetReading,
    codes: Ints,
    keys: list[pa.ChunkedArray],
    figures: dict[str, Floats],
) -> Counted:
    distinct, places = np.unique(codes, return_inverse=True)
    census = dict(
        zip(distinct.tolist(), map(round, np.bincount(places, figures["rows"])), strict=True)
    )
    if project.target is None:
        return Counted(Entries(figures["rows"]), keys, figures["rows"], figures, census)
    sampling, size = sampling_of(project), len(target.levels)
    strata = Strata.unpacked(codes, size, len(project.exclusions))
    refuse_faulty_weights(project.weight, round(figures["rows"][strata.faulty_weight].sum()))
    figures.setdefault("weight", figures["rows"])
    if project.weight_kind is WeightKind.COUNTS and project.weight is not None:
        figures["rows"] = figures["weight"]
        del figures["weight squared"]
    rows = np.flatnonzero(figures["rows"] > 0)
    if project.target.kind is Kind.CONTINUOUS:
        rows, share, values = _amounts(target, strata.level, figures, rows)
    else:
        share, values = (
            np.ones(len(rows)),
            _classes(project.target.column, target, strata.level[rows]),
        )
    figures = {name: line[rows] * share for name, line in figures.items()}
    outcome = read_outcome(project.target, values, figures["weight"])
    outcome = replace(outcome, counts=figures["rows"], squares=figures.get("weight squared"))
    divider = CountedDivider(sampling, values, outcome, strata.drawn[rows])
    matched = {
        one.condition: met[rows]
        for one, met in zip(project.exclusions, strata.matched, strict=True)
    }
    entries = Entries(figures["rows"], divider, matched)
    return Counted(entries, [key.take(rows) for key in keys], figures["weight"], figures, census)


def _classes(name: str, target: TargetReading, places: Ints) -> Values:
    if (places > len(target.levels)).any():
        raise ScoreDeskError(
            f"The target {name!r} has values that its sample lacks. Take a larger sample."
        )
    return Values(np.where(places < len(target.levels), places, np.nan), target.levels)


def _amounts(
    target: TargetReading, places: Ints, figures: Mapping[str, Floats], rows: Ints
) -> tuple[Ints, Floats, Values]:
    """Each entry becomes two halves, a standard deviation to either side of its mean.

    Those have its weight, its sum and its sum of squares, and so give the same totals in any bin.
    """
    assert target.centre is not None
    weight = figures["weight"][rows]
    with np.errstate(invalid="ignore", over="ignore"):
        mean, square = (ratio(figures[name][rows], weight) for name in ("y", "y squared"))
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        halves = np.column_stack([mean - spread, mean + spread]) + target.centre
    halves[weight == 0] = target.centre
    halves[~np.isfinite(halves)] = np.inf
    unusable = np.array([*map(float, target.levels), np.nan, 0])[places[rows], np.newaxis]
    halves = np.where(places[rows, np.newaxis] <= len(target.levels), unusable, halves)
    return rows.repeat(2), np.full(2 * len(rows), 0.5), Values(halves.ravel())
