"""Reading new rows for a project: raw columns by the input schema, and derived ones from those."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from scoredesk.core.bins import Bins
from scoredesk.core.formula.tree import Type
from scoredesk.data.formula_values import column_of
from scoredesk.io.new_rows.cells import CellReader
from scoredesk.io.new_rows.dates import DateReader
from scoredesk.io.tables.cells import Arrow, Labels
from scoredesk.project.derived import Formulas
from scoredesk.project.formulas import formulas_among
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project


class SchemaReader:
    """Turns batches of cells into frames for a project's model, and notes what it had to repair.

    `extra` names further columns of numbers, such as the weight. `bins` names the variables to
    give, in place of the model's. It takes the raw columns that are `needed`, and pays no heed to
    one that has a derived variable's name.
    """

    def __init__(
        self,
        project: Project,
        options: ReadOptions,
        extra: tuple[str, ...] = (),
        bins: Mapping[str, Bins] | None = None,
    ) -> None:
        model = project.model
        if bins is None:
            model = current_model(project)
            bins, formulas = {term.name: term.bins for term in model.terms}, model.formulas
        else:
            formulas = _as_fitted(formulas_among(project, bins), project)
        wanted = dict.fromkeys(extra, Bins()) | dict(bins)
        self._formulas, self.needed = formulas, formulas.raw_names(wanted)
        self._derived = [name for name in wanted if name in formulas.derived]
        plain = {name: own for name, own in wanted.items() if name not in formulas.derived}
        terms = [one for one in (model.terms if model else ()) if plain.get(one.name) == one.bins]
        self._plain = CellReader(project, options, plain, {one.name: one.span for one in terms})
        # A column may be both a variable and an input, and the two are read for different ends.
        inputs = {name: raw for name, raw in formulas.inputs.items() if raw.type is not Type.DATE}
        self._inputs = CellReader(
            project,
            options,
            {name: raw.bins for name, raw in inputs.items()},
            {name: raw.span for name, raw in inputs.items()},
        )
        told, trained = options.day_first is not None, project.data.options
        day_first = options.day_first if told else trained.day_first
        self._dates = {
            name: DateReader(name, day_first, told, trained.version_1)
            for name in formulas.inputs
            if name not in inputs
        }

    @property
    def notices(self) -> list[str]:
        readers: list[CellReader | DateReader] = [self._plain, self._inputs, *self._dates.values()]
        return list(dict.fromkeys(notice for reader in readers for notice in reader.notices))

    @property
    def decimal(self) -> str | None:
        """The decimal mark of the rows so far."""
        return self._plain.decimal or self._inputs.decimal

    def check(self) -> None:
        """Once all the rows are read: raise if a column was in another unit or had another mark."""
        marks = self._plain.marks_shown | self._inputs.marks_shown
        self._plain.check(marks)
        self._inputs.check(marks)
        for reader in self._dates.values():
            reader.check()

    def from_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """As `from_cells`, for the columns of a caller's frame."""
        return self._joined(self._plain.from_frame(frame), self._inputs_in(frame), len(frame))

    def raw_from_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The columns that are `needed` as they are read, with nothing derived from them."""
        columns = self._inputs_in(frame) | self._plain.from_frame(frame)
        in_order = {name: columns[name] for name in self.needed}
        return pd.DataFrame(in_order, index=pd.RangeIndex(len(frame)), copy=False)

    def _inputs_in(self, frame: pd.DataFrame) -> dict[str, Any]:
        dates = {name: reader.from_series(frame[name]) for name, reader in self._dates.items()}
        return self._inputs.from_frame(frame) | dates

    def from_cells(
        self, cells: Mapping[str, Arrow], labels: Mapping[str, Labels] | None = None
    ) -> pd.DataFrame:
        """For each variable: floats, a categorical, or objects for words among numbers."""
        dates = {name: reader.from_arrow(cells[name]) for name, reader in self._dates.items()}
        inputs = self._inputs.from_cells(cells, labels or {}) | dates
        rows = max(map(len, cells.values()), default=0)
        return self._joined(self._plain.from_cells(cells, labels or {}), inputs, rows)

    def _joined(self, plain: dict[str, Any], inputs: dict[str, Any], rows: int) -> pd.DataFrame:
        index, formulas = pd.RangeIndex(rows), self._formulas
        raw = pd.DataFrame(inputs, index=index, copy=False)
        derived = {name: column_of(formulas.expression(name), raw, name) for name in self._derived}
        return pd.DataFrame(plain | derived, index=index, copy=False)


def _as_fitted(formulas: Formulas, project: Project) -> Formulas:
    """With what the model has learnt of their inputs, so that WoE and scores read a cell alike."""
    fitted = project.model.formulas.inputs if project.model else {}
    same = {name: raw for name, raw in fitted.items() if formulas.inputs.get(name) == raw}
    return replace(formulas, inputs=formulas.inputs | same)
