"""Later rows that lie in an engine. A sample is checked as a file is, and all are counted there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.formula.tree import Type
from scoredesk.core.outcome import WeightKind
from scoredesk.data.exclusions import columns_read
from scoredesk.engines import later_seal
from scoredesk.engines.columns import Columns
from scoredesk.engines.extent import Extent
from scoredesk.engines.later_counts import LaterCounts, Wanted
from scoredesk.engines.listing import dates_in, with_cells, worth_listing
from scoredesk.engines.opening import SAMPLE_ROWS
from scoredesk.engines.readings import Reading
from scoredesk.engines.table import Table
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.rows import EXAMPLES, Asked, LaterRows
from scoredesk.evaluation.monitoring.sealed import beyond_chance, drawn_by, mark_sealed, may_hold
from scoredesk.jobs.baselines import OwnRows
from scoredesk.jobs.engine_tables import engine_of
from scoredesk.jobs.later_rows import LaterReader
from scoredesk.jobs.later_table import as_in_project
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.formulas import formulas_of, raw_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import levels_of
from scoredesk.project.monitoring import InEngine
from scoredesk.project.read_options import ReadOptions, ScoringOptions
from scoredesk.project.state import Project, Role
from scoredesk.runtime.parallel import Progress

# Words the condition that sealed rows meet, for one query.
Sealed = Callable[[Columns], str | None]

# So many rows are checked, and about so many are followed in their groups.
_CHECKED_ROWS, _FOLLOWED_ROWS = 50_000, 100_000


def reader_in_engine(
    project: Project,
    source: InEngine,
    options: ReadOptions,
    own: OwnRows,
    progress: Progress,
    date: str | None,
    *,
    outcomes: bool,
) -> LaterReader:
    """A table that is no larger than a sample is fetched, and read as a frame is."""
    path = None if source.path is None else Path(source.path)
    engine, options, notices = engine_of(source.place, path, options, progress)
    whole = Table.of(engine, source.place.table, progress)
    table = _needed(project, whole, date)
    spelt = zip(whole.headers, as_in_project(project, list(whole.headers)), strict=True)
    raw = current_model(project).raw_names
    notices += tuple(f"Read the column {a!r} as {b!r}." for a, b in spelt if a != b and b in raw)
    counted = engine.fetch(f"SELECT COUNT(*) AS found FROM {table.query().rows}", progress)
    if not (rows := int(counted[0][0].as_py())):
        raise ScoreDeskError(f"{source.name} has no rows.")
    most = source.place.sample_rows or SAMPLE_ROWS
    cells = table.sample((), rows if rows <= most else min(most, _CHECKED_ROWS), rows, progress)
    given = project, cells.to_pandas(), options, own, date
    if rows <= most:
        return LaterReader(*given, outcomes=outcomes, name=source.name, notices=notices)
    reader = CountingReader(*given, outcomes=outcomes, name=source.name, notices=notices)
    return reader.of(table, cells, rows, progress)


def _needed(project: Project, table: Table, date: str | None) -> Table:
    """With only the columns that monitoring reads, by the project's names."""
    names = dict(zip(as_in_project(project, list(table.headers)), table.headers, strict=True))
    needed = list(current_model(project).raw_names)
    check_columns(needed, list(names))
    if date is not None and date not in names:
        raise not_found("column", date, names)
    assert project.target is not None
    needed += (name for one in project.exclusions for name in columns_read(project, one))
    needed += (*raw_columns(project, project.target.column), *drawn_by(project))
    wanted = {*needed, *_telling(project), project.weight, project.monitoring.date, date}
    kept = {name: there for name, there in names.items() if name in wanted}
    headers = {name: table.headers[there] for name, there in kept.items()}
    return replace(table, headers=headers, stored={n: table.stored[t] for n, t in kept.items()})


def _telling(project: Project) -> list[str]:
    """The columns that tell apart rows which the model takes for twins."""
    names = *project.split.hash_by, project.group, project.time
    return [name for name in (*names, project.draw and project.draw.id_column) if name]


class CountingReader(LaterReader):
    """Its frame is a sample of the table that it is `of`."""

    def of(self, table: Table, cells: pa.Table, rows: int, progress: Progress) -> "CountingReader":
        self._whole, self._cells, self._size = table, cells, rows
        self._examples, self._mean_count = self._check_sample(progress)
        self._read_by = self._readings(progress)
        return self

    def read(self, progress: Progress, asked: Asked) -> LaterRows:
        project, population = self._project, self._table.population
        readings, candidates = self._read_by, population.applied
        trimmed = replace(project, exclusions=candidates)
        if (weight := project.weight) is not None and weight not in readings:
            idle = replace(project.variables[weight], role=Role.IGNORED)
            trimmed = trimmed.with_variables({weight: idle})

        def columns() -> Columns:
            return Columns(self._whole.query(), readings, trimmed)

        followed = None
        if self._group in readings:
            followed = min(_FOLLOWED_ROWS / (self._size * self._mean_count), 1.0)
        ways, fewest = self._ways_to_seal(columns(), progress)
        for sealed in ways:
            own, outcomes = columns(), self._outcome_reader is not None
            wanted = Wanted(asked, outcomes, self._date, sealed(own), followed)
            counts = LaterCounts(own, Reference(project), wanted, progress)
            found = counts.by_score
            if found.rows_in(found.sealed) >= fewest:
                break
        size = found.rows_in(~found.strata.faulty_weight)
        assert self._model.baseline is not None
        shares = [found.rows_in(met) / max(size, 1) for met in found.strata.matched]
        population.drop_sweeping(shares, self._model.baseline.excluded)
        applied = [at for at, one in enumerate(candidates) if one in population.applied]
        population.left_out = found.rows_in(found.meeting(applied))
        notes = self._notes()
        if left_out := counts.sealed_rows(applied):
            notes.insert(0, self._of_seal(left_out, by_date=self._test_date in readings))
        rows = replace(
            counts.rows(self._table.name, applied), unseen=self._unseen(self._examples, readings)
        )
        return self._with_notes(rows, notes)

    def _check_sample(self, progress: Progress) -> tuple[dict[str, list[str]], float]:
        """Raises as a file would. Gives some unseen values, and the rows that each counts for."""
        project, table = self._project, self._table
        if percent := ScoringOptions.of(table.options).percent_columns:
            raise ScoreDeskError(
                f"An engine cannot read {percent[0]!r} as percentages: divide it by 100 there."
            )
        (batch,) = table.read(progress)
        table.population.kept(batch.read, len(batch.frame))
        unseen = self._rows(batch, None).unseen
        self._dates(batch)
        self._notes()
        if project.weight_kind is WeightKind.COUNTS and project.weight in table.names:
            return unseen, max(1.0, float(batch.frame[project.weight].mean()))
        return unseen, 1.0

    def _repairs(self) -> list[str]:
        return [f"In a sample of the rows: {notice}" for notice in super()._repairs()]

    def _readings(self, progress: Progress) -> dict[str, Reading]:
        """By the project's own rules, with the cells that need any thought listed."""
        project, whole, cells = self._project, self._whole, self._cells
        known = [name for name in whole.headers if name in project.variables]
        inputs = formulas_of(project, known).inputs
        bins = {name: raw.bins for name, raw in inputs.items()}
        bins |= {term.name: term.bins for term in self._model.terms}
        bins[self._target.column] = self._target_bins
        day_first = self._table.options.day_first
        day_first = project.data.options.day_first if day_first is None else day_first

        def reading(name: str) -> Reading:
            rule = project.data.input_rule(name, bins.get(name, Bins()))
            if name in self._date_readers or inputs[name].type is Type.DATE:
                found = Reading(whole, name, Type.DATE, rule)
                if found.typed:
                    return found
                reader = self._date_readers.get(name)
                order = day_first if reader is None else reader.day_first
                return replace(found, dates=dates_in(name, cells[name], order))
            if rule.numbers and (mark := self._table.decimal):
                rule = replace(rule, schema=replace(rule.schema, decimal=mark))
            return Reading(
                whole, name, Type.NUMBER if rule.numbers else Type.TEXT, rule, final=True
            )

        def needs_listing(one: Reading) -> bool:
            is_class = one.name == self._target.column and bool(self._outcomes)
            if one.typed and not (is_class or bins.get(one.name, Bins()).groups is not None):
                return False
            column = cells[one.name].to_pandas()
            return worth_listing(one, column, Extent.of(column.to_frame(), (), self._size))

        read = (name for name in whole.headers if name in inputs or name in self._date_readers)
        readings = {name: reading(name) for name in read}
        readings |= with_cells(list(filter(needs_listing, readings.values())), progress)
        if self._outcome_reader is not None and self._outcomes:
            met = _levels(readings.get(self._target.column))
            self._strange.update(set(met).difference(self._outcomes, self._target.excluded))
        return readings

    def _unseen(
        self, sampled: dict[str, list[str]], readings: dict[str, Reading]
    ) -> dict[str, list[str]]:
        """A rare category may be in no row of the sample."""
        found = dict(sampled)
        for term in self._model.terms:
            if not term.bins.numeric:
                met = {*sampled[term.name], *_levels(readings.get(term.name))}
                found[term.name] = sorted(met.difference(levels_of(term.bins)))[:EXAMPLES]
        return found

    def _ways_to_seal(self, columns: Columns, progress: Progress) -> tuple[list[Sealed], int]:
        """Conditions to try in turn, and the fewest rows that one must meet to be believed."""
        project, marks = self._project, self._marks
        if marks is not None and marks.last_date and self._test_date in columns.readings:
            return [partial(later_seal.in_test_period, last=marks.last_date)], 0
        if marks is not None and marks.lots_chance is None:  # it was saved before engines were
            marks = mark_sealed(project, self._own_data(), progress)
        if marks is None or marks.lots_chance is None:
            return [lambda _: None], 0
        found = later_seal.witnesses_found(columns, marks, progress)
        evidence = found, len(marks.lots), marks.lots_chance, self._size
        if not may_hold(*evidence):
            return [lambda _: None], 0
        if project.data.sampled:
            self._check_can_draw()
            return [partial(later_seal.drawn_again, until=self._until)], 0
        # Should these columns have been written anew, the model's own still find the rows.
        telling = [name for name in _telling(project) if name in columns.readings]
        tried = dict.fromkeys([tuple(dict.fromkeys([*marks.columns, *telling])), marks.columns])
        like_own = partial(later_seal.like_own_rows, dataset=self._own_data())
        return [partial(like_own, names=names) for names in tried], found // 2 if beyond_chance(
            *evidence
        ) else 0


def _levels(reading: Reading | None) -> list[str]:
    """Those of its cells that were listed, as categories."""
    read = () if reading is None else map(reading.rule.read, reading.cells or ())
    return [level for level in read if isinstance(level, str)]
