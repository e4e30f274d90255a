"""A table's rows as a project divides them, with what is costly to derive from them cached."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.cumulative_counts import CumulativeCounts, count_values
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.grid import Grid
from scoredesk.core.inferred import count_with_inferred
from scoredesk.core.outcome import WeightKind, counted_rows
from scoredesk.core.samples import Sample
from scoredesk.core.values import Values, as_values
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.derived_columns import DerivedColumns
from scoredesk.data.exclusions import Excluded, excluded_by, exclusions_key, first_exclusions
from scoredesk.data.groupings import ByBin, ByScore, ByValue, Grouping, Slope, Trial
from scoredesk.data.inferred_rows import InferredRows
from scoredesk.data.rejects import RejectReader, Rejects, find_rejects, no_reader
from scoredesk.data.sample_assignment import Divider, read_weights
from scoredesk.project.formulas import is_derived, meaning
from scoredesk.project.freshness import current_inference
from scoredesk.project.seal import Draw, Sampling
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import ColumnType, Project
from scoredesk.runtime.latest import Latest
from scoredesk.runtime.parallel import Progress, no_progress

_CACHE_CELLS = 2_000_000
_CACHE_BYTES = 1 << 30
_BINNED_COLUMNS, _BINNED_CELLS = 200, 100_000_000


def assignment_key(project: Project) -> Hashable:
    """Equal for projects whose rows, and inferred rejects, have the same outcomes and samples."""
    inference = current_inference(project)
    return _known_rows_key(project), inference and (inference.digest, project.rejects)


def _known_rows_key(project: Project) -> Hashable:
    weights = project.weight, project.weight_kind
    drawn = project.target, weights, project.group, project.split, project.draw
    return drawn, exclusions_key(project)


def open_rows_key(project: Project) -> Hashable:
    """Equal for projects that have the same `assignment_key`, and may look at the same rows."""
    return assignment_key(project), project.is_sealed(Sample.TEST)


@dataclass(eq=False)
class Dataset:
    """A DataFrame that nobody changes. Safe to use from several threads.

    Inferred rejects are in its `count` and `totals` alone, so all else is of known outcomes.

    Where the rows lie in an engine, the frame holds only a sample of them. A figure of all the
    rows must therefore be worked out on a `condensed` dataset, with its outcome's `counts`.
    """

    frame: pd.DataFrame
    read_rejects: RejectReader = no_reader
    # Is shown each variable's totals as they are counted.
    on_count: Callable[[str, CumulativeCounts], None] | None = None
    # The columns that an engine holds as text, as it holds them, row for row.
    texts: Mapping[str, Any] = field(default_factory=dict)
    _divisions: dict[Hashable, tuple[Divider, SampleAssignment]] = field(
        default_factory=dict, init=False
    )
    _counted: tuple[str, Ints] | None = field(default=None, init=False)
    _totals: OrderedDict[Hashable, CumulativeCounts] = field(
        default_factory=OrderedDict, init=False
    )
    _bin_numbers: OrderedDict[Hashable, Ints] = field(default_factory=OrderedDict, init=False)
    _categories: dict[str, Values] = field(default_factory=dict, init=False)
    _rejects: Latest[Rejects] = field(default_factory=Latest, init=False)
    _inferred: Latest[InferredRows] = field(default_factory=Latest, init=False)
    _bytes: int = field(default=0, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @cached_property
    def _derived(self) -> DerivedColumns:
        return DerivedColumns(self.frame)

    def column(self, project: Project, name: str) -> "pd.Series[Any]":
        """A raw or derived column, with a row for each of the frame's."""
        return self._derived.column(project, name)

    def table(self, project: Project) -> pd.DataFrame:
        """The frame, with the project's derived columns."""
        return self._derived.table(project)

    def values_in(self, project: Project, name: str, *, numeric: bool) -> Values:
        """As `values`, for a column that may be derived."""
        if not is_derived(project, name):
            return self.values(name, numeric=numeric)
        return as_values(self.column(project, name), numeric=numeric, words=True)

    def values(self, name: str, *, numeric: bool) -> Values:
        if name not in self.frame.columns:
            raise not_found("column", name, self.frame.columns)
        if numeric:
            return as_values(self.frame[name], numeric=True, words=True)
        if (found := self._categories.get(name)) is None:
            found = as_values(self.frame[name], numeric=False, words=True)
            # A fit reads each column several times, and text is slow to read.
            if (len(self._categories) + 1) * len(self.frame) <= _CACHE_CELLS:
                self._categories[name] = found
        return replace(found, numbers=found.numbers.copy())

    def counted_rows(self, project: Project) -> Ints | None:
        """Where the weights are counts, the frame's row behind each row of the project."""
        return self._spelt_out(project.weight if project.weight_kind is WeightKind.COUNTS else None)

    def _spelt_out(self, name: str | None) -> Ints | None:
        if name is None:
            return None
        cached = self._counted
        if cached is None or cached[0] != name:
            counts = self.weights(name)
            assert counts is not None
            cached = self._counted = name, counted_rows(counts, f"The weights in {name!r}")
        return cached[1]

    def columns(self, project: Project, names: Sequence[str]) -> pd.DataFrame:
        """Some columns, with a row for each of the project's `SampleAssignment`."""
        table = self._derived.table(project, list(dict.fromkeys(names)))
        rows = self.counted_rows(project)
        return table if rows is None else table.iloc[rows]

    def predictor(self, project: Project, name: str) -> Values:
        """A column's values, with a row for each of the project's `SampleAssignment`."""
        numeric = project.variables[name].type is ColumnType.NUMBER
        return self.values_in(project, name, numeric=numeric).take(self.counted_rows(project))

    def bin_numbers(self, project: Project, key: ByBin) -> Ints:
        """For each row of the project's `SampleAssignment`. Many jobs ask for a model's in turn."""
        counts = project.weight if project.weight_kind is WeightKind.COUNTS else None
        name = key, project.variables[key.name].type, meaning(project, key.name), counts
        if (kept := self._bin_numbers.get(name)) is not None:
            return kept.astype(np.int64)
        found = key.bins.assign(self.predictor(project, key.name))
        with self._lock:
            self._bin_numbers[name] = found.astype(np.min_scalar_type(key.bins.size))
            if len(self._bin_numbers) > min(_BINNED_COLUMNS, _BINNED_CELLS // (len(found) + 1)):
                self._bin_numbers.popitem(last=False)
        return found

    def sums(self, project: Project, key: ByScore) -> Floats:
        """Of shape (rows of the project's `SampleAssignment`, the key's lines)."""
        total = np.zeros((len(self.unchecked_divider(project).drawn), len(key.base))) + key.base
        for lookup, figures in zip(key.variables, key.figures, strict=True):
            total += np.array(figures).T.take(self.bin_numbers(project, lookup), axis=0)
        return total if key.decimals is None else total.round(key.decimals)

    def condensed_each(
        self, project: Project, groupings: Sequence[Grouping], progress: Progress = no_progress
    ) -> Sequence["Dataset"]:
        """For each grouping, all the rows, as a dataset that knows only what its keys tell.

        An engine counts them together, and gives an entry for each set of rows that are alike in
        those keys, their sample and their outcome. A frame has no need to, and gives itself.
        """
        if project.data.sampled:
            raise ValueError("These rows are only a sample, and have no engine to count the rest.")
        return [self] * len(groupings)

    def condensed(
        self, project: Project, keys: Grouping = (), progress: Progress = no_progress
    ) -> "Dataset":
        return self.condensed_each(project, [keys], progress)[0]

    def census(self, project: Project, progress: Progress = no_progress) -> SampleAssignment:
        """The outcomes and samples of all the rows, for their sizes and rates."""
        return self.condensed(project, (), progress).assignment(project)

    def gradient(self, project: Project, trial: Trial, progress: Progress) -> Slope:
        """A regression's loss and derivatives on all training rows, where some are not at hand."""
        raise NotImplementedError

    def errors_by_bin(self, project: Project, trial: Trial, progress: Progress) -> Floats:
        """Its weighted errors on those rows, summed in each bin of one column after another."""
        raise NotImplementedError

    def can_count(self, project: Project, name: str) -> bool:
        """Whether a column's levels are few enough to be a `ByValue` key."""
        return True

    def in_whole_groups(self, project: Project, times: float) -> float:
        """A group's size or design effect in the frame, restated for all of each group's rows."""
        return times

    @property
    def counts(self) -> Floats | None:
        """How many rows each of a condensed frame's stands for."""
        return None

    def grid(self, name: str) -> Grid | None:
        """The one on which a condensed column's numbers were counted, if any."""
        return None

    def which_rows(self, project: Project) -> str:
        """The frame's, in words; empty if they are all that there are."""
        if not project.data.sampled:
            return ""
        return f"a sample of {len(self.frame):,} of the {project.data.rows:,} rows"

    def matching(self, project: Project, exclusion: Exclusion) -> tuple[Bools, bool]:
        """The rows that one exclusion takes out, and whether it spares the sealed ones."""
        return excluded_by(project, self.frame, self.unchecked_divider(project), exclusion)

    def excluded(self, project: Project) -> Excluded:
        matches = (self.matching(project, one) for one in project.exclusions)
        return first_exclusions(matches, len(self.unchecked_divider(project).drawn))

    def weights(self, name: str | None) -> Floats | None:
        if name is None:
            return None
        if name not in self.frame.columns:
            raise not_found("column", name, self.frame.columns)
        return read_weights(self.frame[name])

    def assignment(self, project: Project) -> SampleAssignment:
        """Raises if nothing can be learnt from the training rows."""
        return self._divided(project)[1]

    def sealed_in_frame(self, project: Project) -> Bools:
        """For each row of the frame, whether it is sealed, or any row that it counts for is."""
        return self.divider(project).in_frame(self.assignment(project).sealed(project))

    def unsealed_in_frame(self, project: Project) -> Bools:
        """All of the frame's rows, until there is a target and so a test sample."""
        if project.target is None:
            return np.ones(len(self.frame), np.bool_)
        return ~self.sealed_in_frame(project)

    def divider(self, project: Project) -> Divider:
        """What made the project's `assignment`."""
        return self._divided(project)[0]

    def unchecked_divider(self, project: Project) -> Divider:
        """Even if the exclusions leave nothing to learn. A change of those alone draws no lots."""
        if (divided := self._divisions.get(_known_rows_key(project))) is not None:
            return divided[0]
        wanted = sampling_of(project), project.draw
        for divider, _ in self._divisions.values():
            if (divider.sampling, divider.earlier) == wanted:
                return divider
        return self.divider_for(*wanted)

    def divider_for(self, sampling: Sampling, earlier: Draw | None) -> Divider:
        return Divider(self.frame, sampling, earlier, self._spelt_out(sampling.counts))

    def divide_alike(self, project: Project, alike: Project) -> None:
        """Spare dividing again for a project that differs only in recording how it was done."""
        divided = self._divided(project)
        self._divisions = {_known_rows_key(one): divided for one in (project, alike)}

    def _divided(self, project: Project) -> tuple[Divider, SampleAssignment]:
        key = _known_rows_key(project)
        if (divided := self._divisions.get(key)) is None:
            divider = self.unchecked_divider(project)
            matches = (excluded_by(project, self.frame, divider, one) for one in project.exclusions)
            excluded = first_exclusions(matches, len(divider.drawn))
            assignment = SampleAssignment.under(project, divider, excluded)
            assignment.training.check_varies(divider.sampling.target.column)
            divided = divider, assignment
            self._divisions = {key: divided}
        return divided

    def rejects(self, project: Project) -> Rejects:
        """The declined applicants that the project's `rejects` names."""

        def find() -> Rejects:
            apart = project.rejects is not None and project.rejects.fingerprint
            table = Dataset(self.read_rejects(project, self.frame)) if apart else None
            return find_rejects(project, self, table)

        return self._rejects.get((_known_rows_key(project), project.rejects), find)

    def inferred(self, project: Project) -> InferredRows | None:
        """The rejects with their outcomes, if the project has a current inference."""
        if (inference := current_inference(project)) is None:
            return None
        find = partial(InferredRows.of, project, self, inference)
        return self._inferred.get(assignment_key(project), find)

    def count(self, project: Project, name: str, assignment: SampleAssignment) -> CumulativeCounts:
        """Sort a predictor's training rows, with any inferred rejects unless they lack it."""
        special, order = project.special_for(name), project.order_for(name)
        inferred = self.inferred(project)
        if inferred and (everyone := inferred.column(project, name)):
            return count_with_inferred(everyone, inferred.training, special, order)
        column = self.predictor(project, name).take(assignment.training_rows)
        return count_values(column, assignment.training, special, order)

    def counter(
        self, project: Project, names: Sequence[str], progress: Progress = no_progress
    ) -> Callable[[str], CumulativeCounts]:
        """What counts all the training rows of any of these predictors, which share a scan."""
        names = [name for name in names if self.can_count(project, name)]
        found = self.condensed_each(project, [(ByValue(name),) for name in names], progress)
        rows_of = dict(zip(names, found, strict=True))
        assignments = {rows: rows.assignment(project) for rows in set(found)}

        def count(name: str) -> CumulativeCounts:
            if (rows := rows_of.get(name)) is None:
                raise ScoreDeskError(f"{name!r} has too many levels to count them all.")
            totals = rows.count(project, name, assignments[rows])
            if self.on_count is not None:
                self.on_count(name, totals)
            return totals

        return count

    def totals(
        self, project: Project, name: str, progress: Progress = no_progress
    ) -> CumulativeCounts:
        """One predictor's count, which is kept for the next edit while memory allows."""
        totals = self.cached_totals(project, name)
        if totals is None:
            totals = self.counter(project, [name], progress)(name)
            key = _totals_key(project, name)
            with self._lock:
                self._bytes += _size(totals)
                self._bytes -= _size(self._totals.pop(key)) if key in self._totals else 0
                self._totals[key] = totals
                while self._bytes > _CACHE_BYTES and len(self._totals) > 1:
                    self._bytes -= _size(self._totals.popitem(last=False)[1])
        return totals

    def cached_totals(self, project: Project, name: str) -> CumulativeCounts | None:
        totals = self.last_totals(project, name)
        return totals if totals and totals.counts_exactly(project.variables[name].edges) else None

    def last_totals(self, project: Project, name: str) -> CumulativeCounts | None:
        """As `cached_totals`, even if a cut has since been put inside a step of their grid."""
        key = _totals_key(project, name)
        with self._lock:
            if key in self._totals:
                self._totals.move_to_end(key)
            return self._totals.get(key)


def _totals_key(project: Project, name: str) -> Hashable:
    reading = project.variables[name].type, project.special_for(name), project.order_for(name)
    return assignment_key(project), project.data.sampled, name, reading, meaning(project, name)


def _size(totals: CumulativeCounts) -> int:
    own = totals.values.nbytes + totals.sums.nbytes + totals.rows.nbytes * totals.weighted
    return own if totals.known is None else own + totals.known.sums.nbytes
