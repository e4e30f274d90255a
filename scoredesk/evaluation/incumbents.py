"""Columns of a project's data that hold outside predictions: a bureau score, a PD or a grade."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.codes import covered
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Incumbent
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.actual_and_predicted import Actual
from scoredesk.evaluation.cases import Columns, take
from scoredesk.project.state import ColumnType, Project, Role
from scoredesk.sdk import Predictions


def can_be_incumbent(project: Project, column: str) -> bool:
    variable, target = project.variables[column], project.target
    numbers_only = target is not None and target.kind is Kind.CONTINUOUS
    if variable.role in (Role.TARGET, Role.WEIGHT, Role.GROUP):
        return False
    return variable.type is ColumnType.NUMBER or (variable.type.has_levels and not numbers_only)


def read_incumbent(
    project: Project, dataset: Dataset, column: str, higher_is_safer: bool | None = None
) -> Incumbent:
    """Unless it is given, the training rows say which end of a score or grade is the safe one."""
    project.variable(column)
    if not can_be_incumbent(project, column):
        raise ScoreDeskError(f"{column!r} cannot hold predictions of this project's target.")
    assignment = dataset.assignment(project)
    asked = Columns((column,), (column,) if higher_is_safer else ())
    if assignment.outcome.kind is not Kind.MULTICLASS:  # there, one column may be part of a model
        try:
            found = read_columns(project, dataset, asked, assignment.outcome)[column]
        except ScoreDeskError as error:
            if project.variables[column].type is not ColumnType.CATEGORY:
                raise
            advice = "If it is a grade, make it an ordered category first."
            raise ScoreDeskError(f"{error} {advice}") from error
        if higher_is_safer is None and assignment.outcome.kind is Kind.BINARY:
            higher_is_safer = _falls_with_risk(take(found, assignment.training_rows))
    return Incumbent(column, bool(higher_is_safer))


def with_incumbent(project: Project, incumbent: Incumbent) -> Project:
    known = {one.column: one for one in (*project.contest.incumbents, incumbent)}
    return replace(project, contest=replace(project.contest, incumbents=tuple(known.values())))


def remove_incumbent(project: Project, column: str) -> Project:
    if column not in project.contest.columns:
        raise ScoreDeskError(f"The models are not compared with {column!r}.")
    others = tuple(one for one in project.contest.incumbents if one.column != column)
    return replace(project, contest=replace(project.contest, incumbents=others))


def saved_columns(project: Project) -> Columns:
    """The incumbents that the data still has, and that suit the present target."""
    binary = project.target is not None and project.target.kind is Kind.BINARY
    usable = [
        one
        for one in project.contest.incumbents
        if one.column in project.variables and can_be_incumbent(project, one.column)
    ]
    safer = tuple(one.column for one in usable if binary and one.higher_is_safer)
    return Columns(tuple(one.column for one in usable), safer, skip_blanks=True)


def read_columns(
    project: Project,
    dataset: Dataset,
    columns: Columns,
    outcome: Outcome,
    rows: Dataset | None = None,
) -> dict[str, Predictions]:
    """A special code is no prediction. A grade is read as its place in its order, from 1.

    They are read from the dataset itself, or from `rows` that it has condensed by them.
    """
    assert project.target is not None
    binary = outcome.kind is Kind.BINARY
    target = project.target.column
    levels = dataset.values_in(project, target, numeric=False).levels if binary else ()
    cells, rows = {}, rows or dataset
    for name in columns.names:
        kind, order = project.variable(name).type, project.order_for(name)
        if binary and order and not set(order) <= set(levels or ()):
            cells[name] = _places(project, rows, name, order)
        elif kind is ColumnType.NUMBER and project.special_for(name):
            cells[name] = _without_codes(project, rows, name)
    frame = rows.columns(project, columns.names).assign(**cells)
    return columns.read(frame, Actual(project.target, outcome, levels or ()))


def _places(project: Project, dataset: Dataset, name: str, order: tuple[str, ...]) -> Floats:
    values, place = dataset.predictor(project, name), {one: at for at, one in enumerate(order, 1)}
    found = values.per_row([place.get(level, 0) for level in values.levels or ()], blank=0)
    return np.where(found > 0, found, np.nan)


def _without_codes(project: Project, dataset: Dataset, name: str) -> Floats:
    numbers = dataset.predictor(project, name).numbers
    for code in project.special_for(name):
        if not isinstance(code, str):
            numbers = np.where(covered(code, numbers), np.nan, numbers)
    return numbers


def _falls_with_risk(training: Predictions) -> bool:
    ranks = pd.Series(training.predicted).rank().to_numpy()
    known = take(training, np.flatnonzero(~np.isnan(ranks))).actual
    if not len(known.y):
        raise ScoreDeskError("That column is blank in every training row.")
    surplus = (known.y - known.mean) * (1 if known.weights is None else known.weights)
    return bool(surplus @ ranks[~np.isnan(ranks)] < 0)
