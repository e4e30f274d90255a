"""A dataset whose rows lie in an engine. Its frame is a sample, and the engine counts the rest."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.grid import Grid
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.exclusions import exclusions_key
from scoredesk.data.groupings import ByBin, ByMonth, ByScore, ByValue, Grouping, Key, Slope, Trial
from scoredesk.engines import keys
from scoredesk.engines.columns import Columns
from scoredesk.engines.condensed import Condensed, CountedDivider
from scoredesk.engines.counting import Counted, TargetReading, count_by
from scoredesk.engines.engine import TableChanged
from scoredesk.engines.extent import Extent
from scoredesk.engines.gradient import slope_terms
from scoredesk.engines.opening import OpenTable
from scoredesk.engines.resolution import Resolution
from scoredesk.project.formulas import meaning
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

# Each takes about a hundred bytes, here and while the engine counts.
_ENTRIES_KEPT, _VALUES_A_SCAN = 4_000_000, 400_000
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(eq=False, kw_only=True)
class EngineDataset(Dataset):
    """Every answer is kept while memory allows, and one scan runs at a time."""

    opened: OpenTable
    _answers: OrderedDict[Hashable, Condensed] = field(default_factory=OrderedDict, init=False)
    _censuses: dict[Hashable, Mapping[int, int]] = field(default_factory=dict, init=False)
    _fellows: dict[Hashable, float] = field(default_factory=dict, init=False)
    _scanning: threading.Lock = field(default_factory=threading.Lock, init=False)

    @cached_property
    def _resolution(self) -> Resolution:
        narrow = frozenset(name for name, one in self.opened.readings.items() if one.narrow)
        extent = Extent.of(self.frame, self.opened.place.sample_by, self.opened.survey.rows)
        return Resolution(self, extent, narrow)

    def in_whole_groups(self, project: Project, times: float) -> float:
        if (group := project.group) is None or not project.data.sampled:
            return times
        if (key := (group, sampling_of(project).counts)) not in self._fellows:
            extent = self._resolution.extent
            self._fellows[key] = extent.fellows(self.frame[group], self.counted_rows(project))
        return 1 + (times - 1) * self._fellows[key]

    def can_count(self, project: Project, name: str) -> bool:
        return not project.data.sampled or self._resolution.can_count(project, name)

    def condensed_each(
        self, project: Project, groupings: Sequence[Grouping], progress: Progress = no_progress
    ) -> Sequence[Dataset]:
        if not project.data.sampled:  # the job has chosen to work on the sample
            return super().condensed_each(project, groupings, progress)
        if project.rejects is not None:
            raise ScoreDeskError("Reject inference needs all the rows in memory.")
        every = dict.fromkeys(key for grouping in groupings for key in grouping)
        grids = {
            key: self._resolution.grid(project, key) for key in every if isinstance(key, ByValue)
        }
        rows = _rows_key(project)
        names = {
            grouping: (rows, grouping, *(_reading_key(project, key, grids) for key in grouping))
            for grouping in (*groupings, ())
        }
        found = self._kept(names)
        if not found.keys() >= {*groupings}:
            with self._turn(progress):
                found |= self._kept(names)  # another job may have asked for the same
                waiting = [one for one in names if one and one not in found]
                if not found.keys() >= {*groupings}:
                    for batch in self._batches(project, waiting, grids):
                        counted = self._count(project, [(), *batch], grids, progress)
                        found |= counted
                        self._keep({names[one]: answer for one, answer in counted.items()})
        return [found[grouping] for grouping in groupings]

    def gradient(self, project: Project, trial: Trial, progress: Progress) -> Slope:
        columns = self._columns(project)
        terms = slope_terms(columns, trial)
        with self._turn(progress):
            (counted,) = count_by(columns, self._target(project), [[]], terms, progress)
        rows = self._condensed(project, (), {}, {}, counted)
        training = rows.assignment(project).samples == Sample.TRAINING
        deviance, squared, *gradient = (counted.sums[term][training].sum() for term in terms)
        return Slope(float(deviance), float(squared), np.array(gradient))

    def errors_by_bin(self, project: Project, trial: Trial, progress: Progress) -> Floats:
        columns = self._columns(project)
        _, _, error, *_ = slope_terms(columns, trial)
        keyed = {key: keys.by_bin(columns, key) for key, _ in trial.columns}
        sets = [one.values for one in keyed.values()]
        step, found = self.opened.table.engine.most_keys - 1, list[Counted]()
        with self._turn(progress):
            for at in range(0, len(sets), step):
                some = sets[at : at + step]
                found += count_by(columns, self._target(project), some, [error], progress)
        sums = []
        for key, counted in zip(keyed, found, strict=True):
            rows = self._condensed(project, (key,), {key: keyed[key]}, {}, counted)
            training = rows.assignment(project).samples == Sample.TRAINING
            bins = rows.bin_numbers(project, key)[training]
            sums.append(np.bincount(bins, counted.sums[error][training], key.bins.size))
        return np.concatenate(sums)

    @contextmanager
    def _turn(self, progress: Progress) -> Iterator[None]:
        while not self._scanning.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
            progress(0, 0)
        try:
            yield
        finally:
            self._scanning.release()

    def _kept(self, names: Mapping[Grouping, Hashable]) -> dict[Grouping, Condensed]:
        with self._lock:
            found = {
                one: self._answers[name] for one, name in names.items() if name in self._answers
            }
            for one in found:
                self._answers.move_to_end(names[one])
        return found

    def _keep(self, answers: Mapping[Hashable, Condensed]) -> None:
        with self._lock:
            self._answers.update(answers)
            entries = sum(len(one.counts) for one in self._answers.values())
            while entries > _ENTRIES_KEPT and len(self._answers) > len(answers):
                entries -= len(self._answers.popitem(last=False)[1].counts)

    def _batches(
        self, project: Project, groupings: Sequence[Grouping], grids: Mapping[ByValue, Grid | None]
    ) -> Iterator[list[Grouping]]:
        """As many as one scan can count by. A number may have a second key, for its words."""
        batch: list[Grouping] = []
        held: set[tuple[Key, int]] = set()
        values, readings = 0.0, self.opened.readings
        for grouping in groupings:
            own, size = set[tuple[Key, int]](), 0.0
            for key in grouping:
                own.add((key, 0))
                if isinstance(key, ByValue):
                    grid = grids[key]
                    size += (
                        len(grid.edges) if grid else self._resolution.distinct(project, key.name)
                    )
                    if key.name in readings and readings[key.name].has_words:
                        own.add((key, 1))
            crowded = len(held | own) >= self.opened.table.engine.most_keys
            if batch and (crowded or values + size > _VALUES_A_SCAN):
                yield batch
                batch, held, values = [], set(), 0.0
            batch.append(grouping)
            held, values = held | own, values + size
        yield batch

    def _columns(self, project: Project) -> Columns:
        return Columns(self.opened.table.query(), self.opened.readings, project)

    def _count(
        self,
        project: Project,
        groupings: Sequence[Grouping],
        grids: Mapping[ByValue, Grid | None],
        progress: Progress,
    ) -> dict[Grouping, Condensed]:
        columns = self._columns(project)

        def in_sql(key: Key) -> keys.Keyed:
            if isinstance(key, ByValue):
                return keys.by_value(columns, key, grids[key])
            if isinstance(key, ByMonth):
                return keys.by_month(columns, key)
            if isinstance(key, ByBin):
                return keys.by_bin(columns, key)
            if key.decimals is None:
                return keys.by_sums(columns, key, self.sums(project, key))
            return keys.by_points(columns, key)

        keyed = {key: in_sql(key) for key in dict.fromkeys(k for one in groupings for k in one)}
        sets = [[value for key in one for value in keyed[key].values] for one in groupings]
        means = [sql for one in keyed.values() for sql in one.means]
        answers = count_by(columns, self._target(project), sets, means, progress)
        return {
            grouping: self._condensed(project, grouping, keyed, grids, counted)
            for grouping, counted in zip(groupings, answers, strict=True)
        }

    def _target(self, project: Project) -> TargetReading:
        target = project.target
        if target is None:
            return TargetReading()
        if target.kind is Kind.CONTINUOUS:
            outcome = self.unchecked_divider(project).outcome
            return TargetReading(target.excluded, float(np.nanmedian(np.append(outcome.y, 0))))
        met = self.values_in(project, target.column, numeric=False).levels or ()
        return TargetReading(tuple(sorted({*met, *target.events, *target.excluded})))

    def _condensed(
        self,
        project: Project,
        grouping: Grouping,
        keyed: Mapping[Key, keys.Keyed],
        grids: Mapping[ByValue, Grid | None],
        counted: Counted,
    ) -> Condensed:
        self._check_unchanged(project, counted.census)
        cells, columns, others = iter(counted.keys), dict[str, Any](), dict[ByBin | ByScore, Any]()
        for key in grouping:
            own = [next(cells) for _ in keyed[key].values]
            sums = (counted.sums[sql] for sql in keyed[key].means)
            found = keyed[key].read(
                *own, *(keys.step_means(own[0], s, counted.weights) for s in sums)
            )
            if isinstance(key, ByValue | ByMonth):
                columns[key.name] = found
            else:
                others[key] = found
        entries = counted.entries
        if entries.divider is not None and project.group is not None:
            divider = _discounted(
                entries.divider, self._resolution.design_effect(project, grouping)
            )
            parted = 0 if grouping else self._straddling_groups(project)
            entries = replace(entries, divider=divider, straddling_groups=parted)
        on_grids = {key.name: grid for key, grid in grids.items() if grid and key in grouping}
        frame = pd.DataFrame(columns, pd.RangeIndex(len(entries.counts)))
        return Condensed(frame, entries=entries, keyed=others, grids=on_grids)

    def _straddling_groups(self, project: Project) -> int:
        """To two digits, since it is an estimate."""
        guess = self.assignment(project).straddling_groups * self._resolution.extent.scale
        return round(float(f"{guess:.2g}"))

    def _check_unchanged(self, project: Project, census: Mapping[int, int]) -> None:
        """Every scan counts each sample's outcomes again, and they must be as they were."""
        key = _rows_key(project), tuple(one.condition for one in project.exclusions)
        rows, opened = sum(census.values()), self.opened.survey.rows
        if rows != opened or self._censuses.setdefault(key, census) != census:
            how = f"It had {opened:,} rows, and has {rows:,}. " if rows != opened else ""
            raise TableChanged(
                f"The table has changed since it was opened. {how}Open it again to recount."
            )


def _discounted(divider: CountedDivider, effect: float) -> CountedDivider:
    divider.outcome = replace(divider.outcome, design_effect=effect)
    return divider


def _rows_key(project: Project) -> Hashable:
    return project.target and (sampling_of(project), exclusions_key(project))


def _reading_key(project: Project, key: Key, grids: Mapping[ByValue, Grid | None]) -> Hashable:
    """What a key's answer rests on, besides the key itself."""
    if isinstance(key, ByScore):
        return tuple(meaning(project, one.name) for one in key.variables)
    counted_as = (project.variables[key.name].type, grids[key]) if isinstance(key, ByValue) else ()
    return meaning(project, key.name), counted_as
