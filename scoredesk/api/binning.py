"""The Python API's binning calls."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.api.arguments import (
    AnyTable,
    as_frame,
    column_names,
    level_names,
    special_codes,
    target_kind,
    with_text_names,
)
from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.binning.pins import as_pins
from scoredesk.binning.propose import propose
from scoredesk.core.arrays import Ints
from scoredesk.core.codes import as_codes
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Limits, Method, OptionValue, Trend
from scoredesk.core.outcome import Outcome, WeightKind, checked_weights, counted_rows, read_outcome
from scoredesk.core.target import Kind, evident_event
from scoredesk.core.values import Values, as_values
from scoredesk.data.choose_target import choose_target
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import evident_order, order_of
from scoredesk.jobs.bin import check_and_bin
from scoredesk.jobs.create import SetUp, SplitChoices, set_up, start_on_frame
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.state import Role


def bin_variable(
    x: Any,
    y: Any,
    weights: Any = None,
    binner: str = "dp",
    max_bins: int | None = None,
    min_share: float | None = None,
    trend: str = "auto",
    special: Any = (),
    *,
    event: Any = None,
    kind: str | None = None,
    min_events: int = 1,
    min_gap: float | None = None,
    max_p_value: float | None = None,
    pins: Iterable[Any] = (),
    categorical: bool = False,
    weight_kind: str = "sampling",
    **options: OptionValue,
) -> BinnedVariable:
    """Bin one variable, learning from all the rows given.

    Parameters
    ----------
    x : array, list or Series of shape (n,)
        Numbers or categories. Blanks get a bin of their own. Rows are matched by position. Only
        neighbours merge in an ordered Categorical, or in an evident order such as A1 to G5.
    y : array, list or Series of shape (n,)
        0/1 or bool, unless `event` or `kind` is given. 1 is the event, but 0 is for a Series with
        a name such as `good`. Rows with a blank `y` are set aside.
    weights : array, list or Series of shape (n,), optional
        Zero or more. The scale of sampling weights does not affect the bins.
    binner : str
        `dp`, `best-ks`, `chi-merge`, `equal-width`, `equal-frequency`, or a plugin's id.
    max_bins, min_share, min_events
        Max bins counts intervals or groups (default 8). Min bin size is a share of all rows
        (default 1% to 5%, by the size of the rarer class). Min events is the event rows in each.
    trend : str
        `auto`, `monotonic`, `ascending`, `descending`, `peak`, `valley` or `none`.
    special : value or list of values
        Codes that each get a bin of their own.
    event : value or list of values, optional
        The values of `y` that are the bad outcome.
    kind : str, optional
        `multiclass` or `continuous`, for a target that is not binary.
    min_gap, max_p_value : float, optional
        How far neighbouring bins must differ: in WoE (or the target's mean), and in significance.
    pins : list of numbers, or of levels
        Cuts that must be made; for an ordered category, levels that must start a bin. The binner
        finds the rest.
    categorical : bool
        Group the values of `x` freely, as categories, though they are numbers or have an order.
    weight_kind : str
        `sampling`, or `counts` where a row of weight 7 is 7 observations.
    **options
        The binner's own options, such as `criterion="gini"` for `best-ks`.

    Raises
    ------
    ScoreDeskError
        A `ValueError` that names the cause: a target with one value, unequal lengths, limits
        that cannot hold, a failing plugin.

    Examples
    --------
    >>> x = [3] * 100 + [4] * 100
    >>> y = [1] * 5 + [0] * 95 + [1] * 20 + [0] * 80
    >>> binned = bin_variable(x, y)
    >>> binned.cuts, round(binned.iv, 3)
    ([4.0], 0.534)
    """
    limits = Limits(max_bins, min_share, min_events, Trend(trend), min_gap, max_p_value)
    column = as_values(x, numeric=False if categorical else None)
    levels = None if categorical else _order(x, column)
    outcome = _outcome(y, event, kind)
    if weights is not None:
        outcome = replace(
            outcome, weights=checked_weights(as_values(weights, numeric=True, words=False).numbers)
        )
    for name, other in (("y", outcome.y), ("weights", outcome.weights)):
        if other is not None and len(other) != len(column.numbers):
            raise ScoreDeskError(
                f"x has {len(column.numbers):,} rows, but {name} has {len(other):,}."
            )
    if WeightKind.given(weight_kind, weights) is WeightKind.COUNTS and outcome.weights is not None:
        counted = counted_rows(outcome.weights)
        column, outcome = column.take(counted), replace(outcome, weights=None).take(counted)
    rows: Ints | None = None if outcome.usable.all() else np.flatnonzero(outcome.usable)
    training = outcome.take(rows)
    training.check_varies("y")
    totals = count_values(column.take(rows), training, as_codes(special), levels)
    label = getattr(x, "name", None)
    binning = propose(totals, Method(binner, limits, options), installed(), as_pins(pins, levels))
    return BinnedVariable("" if label is None else str(label), binning, outcome.classes)


def bin_frame(
    frame: AnyTable,
    target: Hashable,
    event: Any = None,
    *,
    weights: Any = None,
    weight_kind: str = "sampling",
    binner: str = "dp",
    max_bins: int | None = None,
    min_share: float | None = None,
    trend: str = "auto",
    special: Any = (),
    kind: str | None = None,
    min_events: int = 1,
    min_gap: float | None = None,
    max_p_value: float | None = None,
    exclude: Any = None,
    columns: Iterable[Hashable] | None = None,
    **options: OptionValue,
) -> dict[Hashable, BinnedVariable]:
    """Bin a pandas, polars or Arrow table's predictors, learning from all its rows.

    Returns column name -> what `bin_variable` returns, in the frame's order. As in the window,
    IDs, constants, free text and dates are left out, unless `columns` names what to bin. A
    variable that fails is left out with a warning, and the rest go on.

    `weights` is a column's name or an array. `special` is a list for all columns, or a dict of
    lists by column. Rows whose target is blank or among `exclude` are set aside. Without `event`
    and `kind`, both are read from the target's values, where those leave no doubt. The other
    parameters are those of `bin_variable`.
    """
    frame = as_frame(frame)
    table = with_text_names(frame)
    labels = dict(zip(table.columns, frame.columns, strict=True))
    if weights is not None and np.ndim(weights):
        if len(weights) != len(table):
            raise ScoreDeskError(f"There are {len(table):,} rows but {len(weights):,} weights.")
        table, weights = table.assign(**{"(weights)": np.asarray(weights)}), "(weights)"

    for_all, own = special_codes(special)
    limits = Limits(max_bins, min_share, min_events, Trend(trend), min_gap, max_p_value)
    weighing = WeightKind.given(weight_kind, weights)
    wanted = SetUp(
        target=str(target),
        events=level_names(event),
        excluded=level_names(exclude),
        kind=target_kind(kind),
        weight=None if weights is None else str(weights),
        weight_kind=None if weights is None else weighing,
        special=for_all,
        own_special=own,
        split=SplitChoices("100"),
        method=Method(binner, limits, options),
    )
    project = set_up(start_on_frame(table, to_keep=False), table, wanted)
    if columns is not None:
        taken = (*project.with_role(Role.TARGET), project.weight)
        chosen = [name for name in column_names(columns) if name not in taken]
        project = settings.set_roles(project, project.predictors, Role.IGNORED)
        project = settings.set_roles(project, chosen, Role.PREDICTOR)

    dataset = Dataset(table)
    project = check_and_bin(project, dataset, installed())
    classes = dataset.assignment(project).outcome.classes
    binned: dict[Hashable, BinnedVariable] = {}
    for name in project.predictors:
        variable = project.variables[name]
        if variable.binning is None:
            warnings.warn(f"{name!r} is not binned. {variable.failure}", stacklevel=2)
        else:
            binned[labels[name]] = BinnedVariable(name, variable.binning, classes)
    return binned


def _order(x: Any, column: Values) -> tuple[str, ...] | None:
    if column.levels is None:
        return None
    if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        return order_of(pd.Series(x))
    return evident_order(column.levels, str(getattr(x, "name", "")))


def _outcome(y: Any, event: Any, kind: str | None) -> Outcome:
    wanted = target_kind(kind) or Kind.BINARY
    name = str(getattr(y, "name", None) or "y")
    if event is None and wanted is Kind.BINARY and (name == "y" or _one_is_the_event(name)):
        # The usual 0/1 array needs no naming of its levels, which would double the time.
        plain = np.asarray(y)
        if plain.ndim == 1 and plain.dtype.kind in "biuf" and (plain == (plain != 0)).all():
            return Outcome(wanted, plain.astype(np.float64))
    target = choose_target(name, y, wanted, level_names(event))
    return read_outcome(target, as_values(y, numeric=wanted is Kind.CONTINUOUS, words=False), None)


def _one_is_the_event(target: str) -> bool:
    return evident_event(("0", "1"), target) == "1"
