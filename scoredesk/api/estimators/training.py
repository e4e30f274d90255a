"""X, y and the weights as one table, on which a project starts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from scoredesk.api.estimators.weights import RowWeights
from scoredesk.core.arrays import Ints
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.target import Kind, evident_event, match_levels
from scoredesk.core.values import level_name
from scoredesk.data.dataset import Dataset
from scoredesk.jobs.create import SetUp, SplitChoices, set_up, start_on_frame
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import ColumnType, Project, Role

_ALL_ROWS_TRAIN = SplitChoices("100")


@dataclass(frozen=True, eq=False)
class Labels:
    """y. Each row's class, in `places`, and the event are positions in `classes`."""

    name: str
    classes: Any
    places: Ints
    event_at: int


def read_labels(y: Any, rows: pd.DataFrame, event: Any, known_events: Collection[str]) -> Labels:
    """Without an `event`, it is one of a project's `known_events`, or else the evident one."""
    if y is None:
        raise ScoreDeskError("Binning requires y to be passed, but the target y is None.")
    name, y = getattr(y, "name", None), column_or_1d(y, warn=True)
    name = "target" if name in (None, "") else str(name)
    check_consistent_length(rows, y)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, places = np.unique(y, return_inverse=True)
    levels = list(map(level_name, classes.tolist()))
    if len(levels) == 1:
        raise ScoreDeskError(f"y has only one class, {levels[0]!r}; it needs two.")
    if len(levels) > 2:
        raise ScoreDeskError(
            f"Only binary classification is supported, but y has {listed(levels)}."
        )
    events = [level for level in levels if level in known_events]
    if event is not None:
        events = list(match_levels([level_name(event)], levels, "y"))
    chosen = events[0] if events else evident_event(levels, name) or levels[1]
    return Labels(name, classes, places, levels.index(chosen))


def start(
    predictors: pd.DataFrame,
    labels: Labels,
    weights: RowWeights | None,
    wanted: SetUp,
    inputs: Collection[str] = (),
) -> tuple[Project, Dataset]:
    """A project in which every row trains, and every column but formulas' `inputs` predicts.

    Dates held as text predict only if `wanted` keeps them.
    """
    target = _unused_name(labels.name, predictors.columns)
    table = predictors.reset_index(drop=True)
    table[target] = labels.classes[labels.places]
    if weights is not None:
        weight = _unused_name("weight", table.columns)
        table[weight] = weights.values
        wanted = replace(wanted, weight=weight, weight_kind=weights.kind)
    project = start_on_frame(table)
    variables = {name: project.variables[name] for name in predictors.columns if name not in inputs}
    if dates := [name for name, one in variables.items() if one.type is ColumnType.DATE]:
        raise ScoreDeskError(f"Dates are not binned: leave out {listed(dates)}.")
    ignored = [
        name
        for name, one in variables.items()
        if one.role is not Role.PREDICTOR and one.reason is not IgnoredAs.TEXT_DATE
    ]
    wanted = replace(
        wanted,
        target=target,
        kind=Kind.BINARY,
        events=[level_name(labels.classes.tolist()[labels.event_at])],
        keep=[*wanted.keep, *ignored],
        split=_ALL_ROWS_TRAIN,
    )
    return set_up(project, table, wanted), Dataset(table)


def as_dict(what: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ScoreDeskError(f"Give {what} as a dict, not a {type(given).__name__}.")
    return {str(key): value for key, value in given.items()}


def check_in_x(names: Iterable[str], columns: list[str]) -> None:
    if absent := set(names).difference(columns):
        raise not_found("column of X named", min(absent), columns)


def _unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name
