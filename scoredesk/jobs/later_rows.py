"""Reading later rows with their outcomes and dates, for monitoring and for recalibration."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.formula.tree import Type
from scoredesk.core.lots import Keys
from scoredesk.core.outcome import Outcome, read_outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.core.values import Values, as_values
from scoredesk.data.dataset import Dataset
from scoredesk.data.row_keys import cell_keys
from scoredesk.evaluation.monitoring.rows import (
    EXAMPLES,
    Asked,
    LaterRows,
    cells_of,
    joined,
)
from scoredesk.evaluation.monitoring.sealed import (
    digests,
    drawn_by,
    drawn_for_test,
    holds_sealed,
    sealed_among,
)
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.new_rows.dates import DateReader
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.baselines import OwnRows
from scoredesk.jobs.later_table import Batch, LaterTable
from scoredesk.jobs.open import find_data
from scoredesk.model.diagnostics import weighed
from scoredesk.project.fitted_model import Term
from scoredesk.project.formulas import formula_type
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import ColumnType, Project
from scoredesk.runtime.parallel import Progress, map_on_cores


def own_bins(project: Project, name: str) -> Bins:
    """By which a column that is no term is read as numbers, or else as text."""
    return Bins() if formula_type(project, name) is Type.NUMBER else Bins(groups=())


class LaterReader:
    """For a project that is `ready_to_monitor`. Groups come as keys, not yet numbered.

    A `date` that is given must be there. Otherwise, rows take monitoring's or the project's.
    Without `outcomes`, the columns of the target, the date and the group are not read.
    """

    def __init__(
        self,
        project: Project,
        data: Path | pd.DataFrame,
        options: ReadOptions,
        own: OwnRows,
        date: str | None = None,
        *,
        outcomes: bool = True,
        name: str = "",
        notices: tuple[str, ...] = (),
    ) -> None:
        self._project, self._model, self._own = project, current_model(project), own
        assert self._model.baseline is not None
        assert project.target is not None
        self._notices = notices
        self._path = data if isinstance(data, Path) else None
        self._table = table = LaterTable(project, data, options, name)
        if date is not None and date not in table.names:
            raise ScoreDeskError(f"{table.name}: {not_found('column', date, table.names)}")
        self._target, self._outcomes = project.target, self._model.baseline.outcomes
        bins = Bins(groups=(self._outcomes,)) if self._outcomes else Bins()
        reader = SchemaReader(project, table.options, bins={self._target.column: bins})
        self._target_bins = bins
        self._lacking = [name for name in reader.needed if name not in table.names]
        # To lack all of a target's columns is how new applications come, and needs no remark.
        self._partly = outcomes and len(self._lacking) < len(reader.needed)
        self._outcome_reader = reader if outcomes and not self._lacking else None
        self._strange: set[str] = set()
        self._marks = self._model.baseline.seal if project.is_sealed(Sample.TEST) else None
        known = (date, project.monitoring.date, project.time) if outcomes else ()
        self._date = next((name for name in known if name in table.names), None)
        self._group = project.group if outcomes else None
        self._test_date = project.split.column if self._marks and self._marks.last_date else None
        # The rows of a sampled table are not at hand, so its test sample is drawn again.
        self._drawn_by = drawn_by(project) if self._marks and project.data.sampled else []
        self._unknown = [name for name in self._drawn_by if name not in table.names]
        self._until = self._marks.until if self._marks and project.time in table.names else None
        dated = [one for one in self._drawn_by if project.variables[one].type is ColumnType.DATE]
        others = {name: own_bins(project, name) for name in self._drawn_by if name not in dated}
        self._draw_reader = SchemaReader(project, table.options, bins=others)
        told, trained = options.day_first is not None, project.data.options
        day_first = options.day_first if told else trained.day_first
        self._date_readers = {
            name: DateReader(name, day_first, told, trained.version_1)
            for name in (self._date, self._test_date, *dated, self._until and project.time)
            if name is not None and name in table.names
        }

    def read(self, progress: Progress, asked: Asked) -> LaterRows:
        """Rows tell whatever is `asked`."""
        parts, sources, keys, in_test, drawn = [], [], [], [], []
        read = 0
        assert self._model.baseline is not None
        for batch, kept in self._table.batches(self._model.baseline.excluded, progress):
            dates = self._dates(batch)
            rows, weights = weighed(self._project, batch.frame)
            part = self._rows(batch, dates.get(self._date or ""))
            wanted = kept[rows] if weights is None else kept[rows] & (weights > 0)
            if not np.array_equal(rows := rows[wanted], np.arange(len(part))):
                part, weights = part.take(rows), None if weights is None else weights[wanted]
            parts.append(replace(part, outcome=replace(part.outcome, weights=weights)))
            sources.append(read + rows)
            read += len(kept)
            if self._test_date in dates:
                in_test.append(self._in_test_period(dates[self._test_date]))
            elif self._marks:
                keys.append(digests(batch.frame, self._marks.columns))
                if self._drawn_by and not self._unknown:
                    drawn.append(self._drawn_for_test(batch, dates))
        if not read:
            raise ScoreDeskError(f"{self._table.name} has no rows.")
        found, notes = joined(parts), self._notes()
        if in_test or keys:
            sealed = (
                np.concatenate(in_test) if in_test else self._sealed(np.concatenate(keys), drawn)
            )
            if (sealed := sealed[np.concatenate(sources)]).any():
                found = found.take(np.flatnonzero(~sealed))
                notes.insert(0, self._of_seal(int(sealed.sum()), by_date=bool(in_test)))
        return self._with_notes(found, notes)

    def _with_notes(self, found: LaterRows, notes: list[str]) -> LaterRows:
        if not len(found):
            raise ScoreDeskError(f"{self._table.name} has no rows left. {' '.join(notes)}".strip())
        return replace(found, notes=tuple(notes))

    def _of_seal(self, rows: int, *, by_date: bool) -> str:
        which = "of the sealed test sample"
        if self._drawn_by and not (by_date or self._until):
            which = "drawn as the sealed test sample was, since no date tells which are new"
        return f"Left out {counted(rows, 'row')} {which}. Open that sample to include them."

    def _dates(self, batch: Batch) -> dict[str, Any]:
        return {
            name: batch.dates(reader).astype("datetime64[D]")
            for name, reader in self._date_readers.items()
        }

    def _rows(self, batch: Batch, dates: Any) -> LaterRows:
        def assigned(term: Term) -> tuple[Any, Any, list[str]]:
            values = as_values(batch.frame[term.name], numeric=term.bins.numeric, words=True)
            bins = term.bins.assign(values).astype(np.min_scalar_type(term.bins.size))
            return bins, *cells_of(term, values)

        bins, cells, unseen = zip(*map_on_cores(assigned, self._model.terms), strict=True)
        outcome, group = self._outcome(batch), self._group
        if group in self._table.names:
            outcome = replace(outcome, groups=cell_keys(batch.column(group)).view(np.int64))
        examples = dict(zip(self._model.names, unseen, strict=True))
        return LaterRows(self._table.name, list(bins), list(cells), outcome, dates, examples)

    def _outcome(self, batch: Batch) -> Outcome:
        """A value that the target never had, such as Current, is no outcome, and not a good."""
        target, levels = self._target, self._outcomes or None
        if self._outcome_reader is None:
            return read_outcome(target, Values(np.full(len(batch.frame), np.nan), levels), None)
        column = batch.read(self._outcome_reader)[target.column]
        values = as_values(column, numeric=target.kind is Kind.CONTINUOUS, words=True)
        if levels is None:
            return read_outcome(target, values, None)
        known, own = {level: at for at, level in enumerate(levels)}, values.levels or ()
        self._strange.update(set(own).difference(known, target.excluded))
        places = values.per_row([known.get(level, -1) for level in own], blank=-1)
        return read_outcome(target, Values(np.where(places < 0, np.nan, places), levels), None)

    def _in_test_period(self, dates: Any) -> Bools:
        assert self._marks is not None
        first, last = np.array([self._project.split.test_from, self._marks.last_date], dates.dtype)
        return np.asarray((dates >= first) & (dates <= last))

    def _drawn_for_test(self, batch: Batch, dates: dict[str, Any]) -> Bools:
        frame = batch.read(self._draw_reader).reindex(batch.frame.index)
        for name in dates.keys() & self._drawn_by:
            frame[name] = dates[name].astype("datetime64[us]")
        drawn = drawn_for_test(self._project, frame)
        if self._until is None or self._project.time is None:
            return drawn
        return np.asarray(drawn & ~(dates[self._project.time] > np.datetime64(self._until)))

    def _sealed(self, keys: Keys, drawn: list[Bools]) -> Bools:
        project, marks = self._project, self._marks
        assert marks is not None
        if not holds_sealed(project, marks, keys):
            return np.zeros(len(keys), np.bool_)
        if project.data.sampled:
            self._check_can_draw()
            return np.concatenate(drawn)
        return sealed_among(project, self._own_data(), marks, keys)

    def _check_can_draw(self) -> None:
        if self._unknown:
            raise ScoreDeskError(
                f"{self._table.name} may hold rows of the sealed test sample, and lacks "
                f"{listed(self._unknown)}, which would tell them. Add that, or open the sample."
            )

    def _own_data(self) -> Dataset:
        try:
            return self._own()
        except ScoreDeskError as error:
            found = find_data(self._project, self._path)  # it may be the data itself, moved
            if found.problem or found.recounted:
                raise ScoreDeskError(
                    f"{self._table.name} holds rows of the sealed test sample, and only the "
                    f"project's own data can tell which. {error}"
                ) from error
            return found.dataset

    def _repairs(self) -> list[str]:
        notes = self._table.repairs()
        for reader in (*self._date_readers.values(), self._outcome_reader):
            if reader is not None:
                reader.check()
                notes += reader.notices
        return notes

    def _notes(self) -> list[str]:
        table, weight = self._table, self._project.weight
        notes = [*table.exclusion_notes(), *self._notices, *self._repairs()]
        if self._lacking and self._partly:
            notes.append(f"There is no column {listed(self._lacking)}, so no row has an outcome.")
        if self._strange:
            notes.append(
                f"The target never had {listed(sorted(self._strange), EXAMPLES)}, so rows with "
                "such a value have no outcome."
            )
        if weight is not None and weight not in table.names:
            notes.append(f"There is no column {weight!r}, so every row has a weight of 1.")
        return notes
