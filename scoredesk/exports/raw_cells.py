"""The cells that a card's columns hold in the project's own data, outside the sealed rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tree import Type
from scoredesk.core.samples import Sample
from scoredesk.core.values import as_values, level_name
from scoredesk.core.words import fold
from scoredesk.data.dataset import Dataset, open_rows_key
from scoredesk.exports.formula_inputs import FormulaInput
from scoredesk.exports.inputs import Input, Met, Rows
from scoredesk.io.sources import open_source
from scoredesk.io.tables.cells import Arrow, decoded, encoded
from scoredesk.io.tables.formats import naming_faults, read_cells
from scoredesk.io.tables.own_copy import unpacked
from scoredesk.io.tables.table import unique_names
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import ColumnSchema, cell_text, input_rule
from scoredesk.project.state import Project

_CHANGED = "The data file has changed since it was read."
_NO_DATA = (
    "The data was not available, so no row of it was tried, and the code may lack its rarer "
    "spellings."
)
_ONLY_ISO = "It reads a date only if it is stored as one, or is written as 2024-01-31."


@dataclass(frozen=True)
class CardInputs:
    """`rows` of the data gave the cells, and `sealed` were left out. Both are 0 without data.

    `inputs` are of the variables whose columns no formula reads.
    """

    inputs: dict[str, Input]
    formula_inputs: dict[str, FormulaInput]
    rows: int = 0
    sealed: int = 0
    notices: tuple[str, ...] = ()


# The preview and each format ask in turn, and the file is read once for all of them.
_latest = WeakKeyDictionary[Dataset, tuple[object, CardInputs]]()


def card_inputs(project: Project, dataset: Dataset | None) -> CardInputs:
    model = current_model(project)
    if dataset is None or project.target is None:
        dated = any(raw.type is Type.DATE for raw in model.formulas.inputs.values())
        notices = (_NO_DATA, _ONLY_ISO) if dated else (_NO_DATA,)
        found = _inputs(project, project.data.schema, {})
        return replace(found, notices=notices if project.data.rows else notices[1:])
    key = id(model), model, project.data, open_rows_key(project)
    known = _latest.get(dataset)
    if known is None or known[0] != key:
        known = _latest[dataset] = key, _with_data(project, dataset)
    return known[1]


def _with_data(project: Project, dataset: Dataset) -> CardInputs:
    model, is_open = current_model(project), ~dataset.sealed_in_frame(project)
    schema, notices = project.data.schema, tuple[str, ...]()

    def inputs(raw: Mapping[str, Arrow]) -> CardInputs:
        met = {}
        for term in _lone_terms(model):
            name = term.name
            numbers = input_rule(schema.get(name), term.bins).numbers
            column, bins = dataset.frame[name], term.assign(dataset.frame)
            met[name] = _met(column, bins, raw.get(name), is_open, numbers=numbers)
        respelt = {}
        for name, one in model.formulas.inputs.items():
            column = dataset.frame[name]
            met[name], respelt[name] = _met_by_formula(column, one.type, raw.get(name), is_open)
        return _inputs(project, schema, met, respelt)

    try:
        if project.data.path is not None and not schema:  # a project of format version 1
            schema = open_source(Path(project.data.path), project.data.options)[1].schema
        found = inputs(_read(project, dataset, model.raw_names))
    except ScoreDeskError as error:
        found = inputs({})
        notices = (f"The rows were tried as they were read, not as the file holds them. {error}",)
    return replace(found, rows=int(is_open.sum()), sealed=int((~is_open).sum()), notices=notices)


def _lone_terms(model: Model) -> list[Term]:
    known = {*model.formulas.derived, *model.formulas.inputs}
    return [term for term in model.terms if term.name not in known]


def _inputs(
    project: Project,
    schemas: Mapping[str, ColumnSchema],
    cells: Mapping[str, Met],
    respelt: Mapping[str, tuple[str, ...]] | None = None,
) -> CardInputs:
    model = current_model(project)
    met = {name: cells.get(name) or Met() for name in model.raw_names}
    schema = {name: schemas.get(name) for name in met}
    if _has_sealed_rows(project):
        schema = {name: own and _without_sealed(own, met[name]) for name, own in schema.items()}
    lone = {
        one.name: Input(one.bins, input_rule(schema[one.name], one.bins), met[one.name], one.span)
        for one in _lone_terms(model)
    }
    terms, options = {term.name: term for term in model.terms}, project.data.options
    return CardInputs(
        lone,
        {
            name: FormulaInput(
                name,
                raw,
                schema[name],
                options,
                terms.get(name),
                met[name],
                (respelt or {}).get(name, ()),
            )
            for name, raw in model.formulas.inputs.items()
        },
    )


def _read(project: Project, dataset: Dataset, names: list[str]) -> dict[str, Arrow]:
    """Columns as the file holds them, row for row. There are none for data that has no file."""
    if project.data.engine is not None:
        return {name: decoded(cells) for name, cells in dataset.texts.items() if name in names}
    if project.data.path is None:
        return {}
    untouched = replace(
        project.data.options,
        text_columns=tuple(names),
        number_columns=(),
        date_columns=(),
        value_labels=False,
    )
    with naming_faults(project.data.path):
        cells = read_cells(Path(project.data.path), untouched)
    found = unique_names(cells.headers)[0]
    if not set(names) <= set(found) or len(cells.columns[0]) != len(dataset.frame):
        raise ScoreDeskError(_CHANGED)
    return {name: decoded(unpacked(cells.columns[found.index(name)])) for name in names}


def _met_by_formula(
    column: "pd.Series[Any]", kind: Type, raw: Arrow | None, is_open: Bools
) -> tuple[Met, tuple[str, ...]]:
    """The cells, and the levels that some of them spell otherwise."""
    if kind is Type.DATE:
        column = column.dt.tz_localize(None).dt.normalize()
        if raw is None or pa.types.is_temporal(raw.type):
            raw = pa.array(column).cast(pa.date32()).cast(pa.string())
    places, values = pd.factorize(column)
    met = _met(column, places, raw, is_open, numbers=kind is Type.NUMBER, by_row=True)
    if kind is not Type.TEXT:
        return met, ()
    levels = [*map(level_name, values), ""]
    pairs = zip(met.texts.to_pylist(), (levels[at] for at in met.text_bins), strict=True)
    # A database has its own way to write a truth.
    respelt = (one for text, one in pairs if one != text.strip(" ") or column.dtype.kind == "b")
    return met, tuple(sorted(set(filter(str.strip, respelt))))


def _met(
    column: "pd.Series[Any]",
    bins: Ints,
    raw: Arrow | None,
    is_open: Bools,
    *,
    numbers: bool,
    by_row: bool = False,
) -> Met:
    """`raw` is the column as its file holds it. Without that, the table's own values stand in."""
    values = as_values(column, numeric=numbers, words=True)
    has_number = ~np.isnan(values.numbers) & numbers
    numbered = has_number & is_open
    typed = numbers and (raw is None or not _is_text(raw))
    as_text = ~has_number if typed else np.ones(len(column), np.bool_)
    if typed and raw is None and column.dtype.kind == "O":  # numbers may be text there too
        as_text |= np.array([isinstance(cell, str) for cell in column], np.bool_)
    rows = np.flatnonzero(is_open & as_text)
    places, texts = _distinct_texts(column.iloc[rows] if raw is None else raw.take(rows))
    rows, places = rows[places >= 0], places[places >= 0]
    examples = rows[_one_row_each(places, len(texts))]
    if raw is not None and (bins[examples][places] != bins[rows]).any():
        raise ScoreDeskError(_CHANGED)
    as_numbers = pa.array(has_number[examples])
    met = Met(texts, bins[examples], as_numbers, values.numbers[numbered], bins[numbered], typed)
    if not by_row:
        return met
    each = np.full(len(column), -1)
    each[rows] = places
    return replace(met, rows=Rows(values.numbers[is_open], each[is_open]))


def _is_text(cells: Arrow) -> bool:
    kinds = pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()
    return cells.type in kinds


def _distinct_texts(cells: Any) -> tuple[Ints, Arrow]:
    """Each cell's place among the distinct ones, or -1 for a null; and those as Arrow strings."""
    if not isinstance(cells, pd.Series) and _is_text(cells):
        texts = encoded(cells.cast(pa.string()))
        return np.asarray(texts.indices.fill_null(-1)), texts.dictionary
    places, found = pd.factorize(cells if isinstance(cells, pd.Series) else cells.to_pandas())
    return places, pa.array([cell_text(cell) for cell in found], pa.string())


def _one_row_each(places: Ints, size: int) -> Ints:
    rows = np.zeros(size, np.int64)
    rows[places] = np.arange(len(places))
    return rows


def _has_sealed_rows(project: Project) -> bool:
    return project.split.has_test and project.is_sealed(Sample.TEST)


def _without_sealed(schema: ColumnSchema, met: Met) -> ColumnSchema:
    """Only the spellings that an open row has."""
    if not schema.spellings and not schema.lookalikes:
        return schema
    texts = met.texts.filter(pc.invert(met.as_numbers)).to_pylist()
    keys = set(map(fold, texts))
    exact = set(texts)
    return replace(
        schema,
        spellings={key: level for key, level in schema.spellings.items() if key in keys},
        lookalikes=tuple(text for text in schema.lookalikes if text in exact),
    )
