"""A table's rows as a project divides them, with what is costly to derive from them cached."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.outcome import Outcome, WeightKind, checked_weights, counted_rows, read_outcome
from scoredesk.core.project import ColumnType, Project
from scoredesk.core.samples import Sample, Split, SplitBy, draw_samples
from scoredesk.core.target import Kind
from scoredesk.core.totals import Totals, count_values
from scoredesk.core.values import Values, as_values

_CACHE_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Division:
    """Every row's outcome and `Sample`."""

    outcome: Outcome
    samples: Ints

    def rows(self, sample: Sample) -> Ints:
        return np.flatnonzero(self.samples == sample)

    @cached_property
    def sizes(self) -> dict[Sample, int]:
        return dict(zip(Sample, np.bincount(self.samples, minlength=4).tolist(), strict=True))

    @cached_property
    def means(self) -> dict[Sample, float]:
        """The event rate or target mean of each sample that has rows."""
        held = [
            sample for sample in Sample if self.sizes[sample] and sample is not Sample.SET_ASIDE
        ]
        return {sample: self.outcome.take(self.rows(sample)).mean for sample in held}

    @cached_property
    def training_rows(self) -> Ints | None:
        """None where every row trains, which spares a copy of each column."""
        every = self.sizes[Sample.TRAINING] == len(self.samples)
        return None if every else self.rows(Sample.TRAINING)

    @cached_property
    def training(self) -> Outcome:
        return self.outcome.take(self.training_rows)


def division_key(project: Project) -> Hashable:
    """Equal for projects whose rows have the same outcomes and samples."""
    return project.target, project.weight, project.weight_kind, project.group, project.split


@dataclass(eq=False)
class Dataset:
    """A DataFrame that nobody changes. Safe to use from several threads."""

    frame: pd.DataFrame
    _division: tuple[Hashable, Division] | None = field(default=None, init=False)
    _counted: tuple[str, Ints] | None = field(default=None, init=False)
    _totals: OrderedDict[Hashable, Totals] = field(default_factory=OrderedDict, init=False)
    _bytes: int = field(default=0, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def values(self, name: str, *, numeric: bool) -> Values:
        if name not in self.frame.columns:
            raise not_found("column", name, self.frame.columns)
        return as_values(self.frame[name], numeric=numeric)

    def counted_rows(self, project: Project) -> Ints | None:
        """Where the weights are counts, the frame's row behind each row of the project."""
        name = project.weight
        if name is None or project.weight_kind is not WeightKind.COUNTS:
            return None
        cached = self._counted
        if cached is None or cached[0] != name:
            counts = self.weights(name)
            assert counts is not None
            cached = self._counted = name, counted_rows(counts, f"The weights in {name!r}")
        return cached[1]

    def columns(self, project: Project, names: Sequence[str]) -> pd.DataFrame:
        """Some columns, with a row for each of the project's `Division`."""
        table, rows = self.frame[list(dict.fromkeys(names))], self.counted_rows(project)
        return table if rows is None else table.iloc[rows]

    def predictor(self, project: Project, name: str) -> Values:
        """A column's values, with a row for each of the project's `Division`."""
        numeric = project.variables[name].type is ColumnType.NUMBER
        return self.values(name, numeric=numeric).take(self.counted_rows(project))

    def weights(self, name: str | None) -> Floats | None:
        if name is None:
            return None
        return checked_weights(self.values(name, numeric=True).numbers, f"The weights in {name!r}")

    def division(self, project: Project) -> Division:
        """Raises if nothing can be learnt from the training rows."""
        key, cached = division_key(project), self._division
        if cached is not None and cached[0] == key:
            return cached[1]
        target = project.target
        if target is None:
            raise ScoreDeskError("Choose a target first.")
        column = self.values(target.column, numeric=target.kind is Kind.CONTINUOUS)
        outcome = read_outcome(target, column, self.weights(project.weight))
        if (counted := self.counted_rows(project)) is not None:
            outcome = replace(outcome, weights=None).take(counted)
        division = Division(outcome, self._samples(project, outcome))
        division.training.check_varies(target.column)
        self._division = key, division
        return division

    def count(self, project: Project, name: str, division: Division) -> Totals:
        """Sort a predictor's training rows."""
        column = self.predictor(project, name).take(division.training_rows)
        special, order = project.special_for(name), project.order_for(name)
        return count_values(column, division.training, special, order)

    def totals(self, project: Project, name: str) -> Totals:
        """Like `count`, but kept for the next edit while memory allows."""
        totals = self.cached_totals(project, name)
        if totals is None:
            totals = self.count(project, name, self.division(project))
            with self._lock:
                self._bytes += _size(totals)
                self._totals[_totals_key(project, name)] = totals
                while self._bytes > _CACHE_BYTES and len(self._totals) > 1:
                    self._bytes -= _size(self._totals.popitem(last=False)[1])
        return totals

    def cached_totals(self, project: Project, name: str) -> Totals | None:
        key = _totals_key(project, name)
        with self._lock:
            if key in self._totals:
                self._totals.move_to_end(key)
            return self._totals.get(key)

    def _samples(self, project: Project, outcome: Outcome) -> Ints:
        split = project.split
        if split.column is None:
            return draw_samples(split, outcome)
        if split.by is SplitBy.DATE:
            samples = self._samples_by_date(split, split.column)
        else:
            column = self.values(split.column, numeric=False)
            marked = dict.fromkeys(split.validation_values, Sample.VALIDATION)
            marked |= dict.fromkeys(split.test_values, Sample.TEST)
            per_level = [marked.get(level, Sample.TRAINING) for level in column.levels or ()]
            samples = column.per_row(per_level, blank=Sample.SET_ASIDE)
        if (counted := self.counted_rows(project)) is not None:
            samples = samples[counted]
        return np.where(outcome.usable, samples, Sample.SET_ASIDE)

    def _samples_by_date(self, split: Split, name: str) -> Ints:
        dates = self.frame[name]
        if dates.dtype.kind != "M":
            raise ScoreDeskError(f"{name!r} does not hold dates, so it cannot divide by date.")
        samples = np.where(dates.isna(), Sample.SET_ASIDE, Sample.TRAINING)
        starts = {Sample.VALIDATION: split.validation_from, Sample.TEST: split.test_from}
        for sample, start in starts.items():
            if start:
                samples[(dates >= start).to_numpy()] = sample
        return samples


def _totals_key(project: Project, name: str) -> Hashable:
    reading = project.variables[name].type, project.special_for(name), project.order_for(name)
    return division_key(project), name, reading


def _size(totals: Totals) -> int:
    return totals.values.nbytes + totals.sums.nbytes + totals.rows.nbytes * totals.weighted
