"""Giving each row of a table its outcome and its sample."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.lots import Keys, lots_of, told_apart
from scoredesk.core.outcome import Outcome, checked_weights, read_outcome
from scoredesk.core.samples import Quota, Quotas, Sample, SplitBy
from scoredesk.core.target import Kind
from scoredesk.core.values import Values, as_values
from scoredesk.data import draw_samples
from scoredesk.data.formula_values import with_derived
from scoredesk.data.row_keys import RowKeys, cell_keys, choose_keys, row_keys
from scoredesk.data.stable_hash import hashed_lots
from scoredesk.project.seal import Draw, Sampling


def read_weights(column: "pd.Series[Any]") -> Floats:
    numbers = as_values(column, numeric=True, words=False).numbers
    return checked_weights(numbers, f"The weights in {column.name!r}")


@dataclass(eq=False)
class Divider:
    """A table under some settings. What the `earlier` draw settled stays, as far as they allow.

    Where the weights are counts, `counted` gives the frame's row behind each row.
    """

    frame: pd.DataFrame
    sampling: Sampling
    earlier: Draw | None
    counted: Ints | None

    @cached_property
    def outcome(self) -> Outcome:
        # The keys are left until asked for: binning all the rows needs none.
        outcome = replace(self._plain_outcome, find_keys=lambda: self._unit_keys)
        if self.sampling.group is None:
            return outcome
        return replace(outcome, groups=np.unique(self._unit_keys, return_inverse=True)[1])

    @cached_property
    def samples(self) -> Ints:
        return np.where(self.outcome.usable, self.drawn, Sample.SET_ASIDE)

    @cached_property
    def drawn(self) -> Ints:
        """Each row's sample, were none set aside for its target or its weight."""
        split = self.sampling.split
        if self.quotas is not None:
            by_lot = draw_samples.samples_by_lot(self.quotas, self._lots)
            if self._marked is None:
                return by_lot
            return np.where(self._marked == Sample.TRAINING, by_lot, self._marked)
        if self._marked is not None:
            return self._marked
        if split.test or split.validation:
            return draw_samples.samples_by_row_number(split, self.outcome)
        return np.full(len(self.outcome.y), Sample.TRAINING)

    @cached_property
    def indeterminate(self) -> Bools:
        """The rows whose target is not blank, but has a value that is left out of fitting."""
        return np.isnan(self.outcome.y) & ~np.isnan(self._target.numbers)

    @cached_property
    def held_back(self) -> Bools:
        """The rows that the seal covers: the test sample's, and its indeterminate ones."""
        weights = self.outcome.weights
        covered: Bools = (self.drawn == Sample.TEST) & ~np.isnan(self._target.numbers)
        return covered if weights is None else covered & (weights > 0)

    def with_target(self, values: Collection[str]) -> Bools:
        """The rows whose target is one of these values."""
        marks = [level in values for level in self._target.levels or ()]
        return np.asarray(self._target.per_row(marks, blank=False) == 1)

    @cached_property
    def keys(self) -> RowKeys:
        earlier, sampling = self.earlier, self.sampling
        if earlier is not None and (earlier.id_column or earlier.key_columns):
            return row_keys(self.frame, earlier.id_column, earlier.key_columns, self.counted)
        # What a target is made from matures as the target does, so no row is known by it.
        lasting = self.frame.drop(columns=list(sampling.formulas.inputs))
        return choose_keys(lasting, sampling.target.column, sampling.weight, self.counted)

    @cached_property
    def identities(self) -> Keys:
        """A different key for every row."""
        weights, target = self._plain_outcome.weights, self._target.numbers
        first_by = [target] if weights is None else [weights, target]
        return told_apart(self.keys.whole, first_by)

    @cached_property
    def quotas(self) -> Quotas | None:
        """None unless samples are drawn by lot."""
        split = self.sampling.split
        by_number = split.by_row_number and self.sampling.group is None
        if by_number or not any(split.by_lot):
            return None
        if split.hash_by:
            return Quotas(Quota(split.by_lot[1]), Quota(sum(split.by_lot)))
        kept, (validation_share, test_share) = self._kept, split.by_lot
        before = self.earlier.sampling.split.by_lot if self.earlier else None
        if kept and before == split.by_lot:
            return kept
        lots, strata = self._lots[self._pool], self._strata[self._pool]
        if kept and before and before[1] == test_share:
            test = kept.test
        else:
            test = draw_samples.raised(Quota(), test_share, lots, strata)
        # Validation takes from what the test sample leaves, so adding it unseals no row.
        held_out = draw_samples.raised(test, validation_share, lots, strata)
        return Quotas(test, held_out, self._attempt)

    def in_frame(self, chosen: Bools) -> Bools:
        """For each row of the frame, whether any row that it counts for is chosen."""
        if self.counted is None:
            return chosen
        return np.bincount(self.counted[chosen], minlength=len(self.frame)) > 0

    @cached_property
    def _kept(self) -> Quotas | None:
        """The earlier quotas, if the rows draw the same lots as they did."""

        def lottery(sampling: Sampling) -> object:
            stratified = sampling.split.by is not SplitBy.RANDOM
            return (
                stratified,
                sampling.split.seed,
                sampling.split.hash_by,
                sampling.group,
                sampling.counts,
            )

        same = self.earlier and lottery(self.earlier.sampling) == lottery(self.sampling)
        return self.earlier.quotas if self.earlier and same else None

    @cached_property
    def _marked(self) -> Ints | None:
        """Each row's sample as the split's column has it, if there is one."""
        split = self.sampling.split
        if split.column is None:
            return None
        by_date = split.by is SplitBy.DATE
        return self._by_date(split.column) if by_date else self._by_marks(split.column)

    @cached_property
    def _pool(self) -> Ints | slice:
        """The rows among which lots are drawn."""
        marked = self._marked
        return slice(None) if marked is None else np.flatnonzero(marked == Sample.TRAINING)

    @cached_property
    def _strata(self) -> Ints:
        if self.sampling.split.by is SplitBy.RANDOM or self.sampling.group is not None:
            return np.zeros(len(self._target.numbers), np.int64)
        return draw_samples.strata_of(self._target)

    @cached_property
    def _attempt(self) -> int:
        split = self.sampling.split
        if self._kept is not None:
            return self._kept.attempt
        if split.by is SplitBy.RANDOM or self.sampling.group is None:
            return 0
        keys, strata = self._unit_keys[self._pool], draw_samples.strata_of(self._target)
        return draw_samples.best_attempt(keys, strata[self._pool], split) if len(keys) else 0

    @cached_property
    def _lots(self) -> Floats:
        split, group = self.sampling.split, self.sampling.group
        if not split.hash_by:
            return lots_of(self._unit_keys, split.seed, self._attempt)
        lots = hashed_lots(self.frame, split.hash_by, split.seed)
        if group is not None:
            known = ~as_values(self.frame[group], numeric=False).blank
            lots = np.where(known, hashed_lots(self.frame, [group], split.seed), lots)
        return lots if self.counted is None else lots[self.counted]

    @cached_property
    def _unit_keys(self) -> Keys:
        """What draws a lot: each row's group or, where it has none, the row."""
        if self.sampling.group is None:
            return self.identities
        keys = cell_keys(self.frame[self.sampling.group])
        keys = keys if self.counted is None else keys[self.counted]
        return keys if keys.all() else np.where(keys == 0, self.identities, keys)

    @cached_property
    def _target(self) -> Values:
        target = self.sampling.target
        return self._values(target.column, numeric=target.kind is Kind.CONTINUOUS)

    @cached_property
    def _plain_outcome(self) -> Outcome:
        name = self.sampling.weight if self.counted is None else None
        weights = None if name is None else read_weights(self.frame[name])
        return read_outcome(self.sampling.target, self._target, weights)

    def _values(self, name: str, *, numeric: bool) -> Values:
        frame = with_derived(self.sampling.formulas, self.frame, [name])
        if name not in frame.columns:
            raise not_found("column", name, frame.columns)
        return as_values(frame[name], numeric=numeric).take(self.counted)

    def _by_marks(self, name: str) -> Ints:
        split, column = self.sampling.split, self._values(name, numeric=False)
        marked = dict.fromkeys(split.validation_values, Sample.VALIDATION)
        marked |= dict.fromkeys(split.test_values, Sample.TEST)
        per_level = [marked.get(level, Sample.TRAINING) for level in column.levels or ()]
        return column.per_row(per_level, blank=Sample.SET_ASIDE)

    def _by_date(self, name: str) -> Ints:
        split, dates = self.sampling.split, self.frame[name]
        if dates.dtype.kind != "M":
            raise ScoreDeskError(f"{name!r} does not hold dates, so it cannot divide by date.")
        samples = np.where(dates.isna(), Sample.SET_ASIDE, Sample.TRAINING)
        starts = {Sample.VALIDATION: split.validation_from, Sample.TEST: split.test_from}
        for sample, start in starts.items():
            if start:
                samples[(dates >= start).to_numpy()] = sample
        return samples if self.counted is None else samples[self.counted]
