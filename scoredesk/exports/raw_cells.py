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
from scoredesk.core.samples import Sample
from scoredesk.core.values import as_values
from scoredesk.core.words import fold
from scoredesk.data.dataset import Dataset, open_rows_key
from scoredesk.exports.inputs import Input, Met
from scoredesk.io.sources import open_source
from scoredesk.io.tables.cells import Arrow, decoded, encoded
from scoredesk.io.tables.formats import naming_faults, read_cells
from scoredesk.io.tables.own_copy import unpacked
from scoredesk.io.tables.table import unique_names
from scoredesk.project.fitted_model import Term
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import ColumnSchema, cell_text, input_rule
from scoredesk.project.state import Project

_CHANGED = "The data file has changed since it was read."
_NO_DATA = (
    "The data was not available, so no row of it was tried, and the code may lack its rarer "
    "spellings."
)


@dataclass(frozen=True)
class CardInputs:
    """`rows` of the data gave the cells, and `sealed` were left out. Both are 0 without data."""

    inputs: list[Input]
    rows: int = 0
    sealed: int = 0
    notices: tuple[str, ...] = ()


# The preview and each format ask in turn, and the file is read once for all of them.
_latest = WeakKeyDictionary[Dataset, tuple[object, CardInputs]]()


def card_inputs(project: Project, dataset: Dataset | None) -> CardInputs:
    model = current_model(project)
    if dataset is None:
        inputs = [_input(project, term, project.data.schema, None) for term in model.terms]
        return CardInputs(inputs, notices=(_NO_DATA,))
    key = id(model), model, project.data, open_rows_key(project)
    known = _latest.get(dataset)
    if known is None or known[0] != key:
        known = _latest[dataset] = key, _with_data(project, dataset)
    return known[1]


def _with_data(project: Project, dataset: Dataset) -> CardInputs:
    terms, is_open = current_model(project).terms, ~dataset.sealed_in_frame(project)
    schema, notices = project.data.schema, tuple[str, ...]()

    def inputs(raw: Mapping[str, Arrow]) -> list[Input]:
        found = []
        for term in terms:
            name = term.name
            numbers = input_rule(schema.get(name), term.bins).numbers
            met = _met(term, dataset.frame, raw.get(name), is_open, numbers=numbers)
            found.append(_input(project, term, schema, met))
        return found

    try:
        if project.data.path is not None and not schema:  # a project of format version 1
            schema = open_source(Path(project.data.path), project.data.options)[1].schema
        found = inputs(_read(project, [term.name for term in terms], len(is_open)))
    except ScoreDeskError as error:
        found = inputs({})
        notices = (f"The rows were tried as they were read, not as the file holds them. {error}",)
    return CardInputs(found, int(is_open.sum()), int((~is_open).sum()), notices)


def _read(project: Project, names: list[str], rows: int) -> dict[str, Arrow]:
    """Columns as the file holds them, row for row. There are none for data that has no file."""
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
    if not set(names) <= set(found) or len(cells.columns[0]) != rows:
        raise ScoreDeskError(_CHANGED)
    return {name: decoded(unpacked(cells.columns[found.index(name)])) for name in names}


def _met(
    term: Term, frame: pd.DataFrame, raw: Arrow | None, is_open: Bools, *, numbers: bool
) -> Met:
    """`raw` is the column as its file holds it. Without that, the table's own values stand in."""
    column, bins = frame[term.name], term.assign(frame)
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
    return Met(texts, bins[examples], as_numbers, values.numbers[numbered], bins[numbered], typed)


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


def _input(
    project: Project, term: Term, schemas: Mapping[str, ColumnSchema], met: Met | None
) -> Input:
    schema = schemas.get(term.name)
    if schema is not None and _has_sealed_rows(project):
        schema = _without_sealed(schema, met or Met())
    return Input(term, input_rule(schema, term.bins), met or Met())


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
