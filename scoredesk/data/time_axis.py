"""Choosing the column of dates by which rows are followed over time.

A date of default or of closing exists for one outcome only. Drift along it would be that of
those rows alone.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.target import Kind, Target
from scoredesk.core.values import as_values
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import Project, Role

UNUSED_DATES = (IgnoredAs.DATE, IgnoredAs.SPARSE_DATE, IgnoredAs.OUTCOME_DATE)

_NEARLY_ALL = 0.95
_LEAST_CLASS_ROWS = 10
# Databases write 1900-01-01 or 9999-12-31 for "never".
_REAL_DAYS = np.datetime64("1901-01-01"), np.datetime64("2200-01-01")


def with_time_axis(project: Project, frame: pd.DataFrame) -> Project:
    """Give the date's role to the first column fit for it, and say why any other is unfit.

    It is worth doing again once the target is chosen. A date that is fit keeps its role, and one
    that the analyst has ignored stays so.
    """
    names = project.with_role(Role.DATE)
    names += [name for name, one in project.variables.items() if one.reason in UNUSED_DATES]
    # A fit date that lies unused after the first look is the analyst's choice.
    passed_over = any(project.variables[name].reason == IgnoredAs.DATE for name in names)
    if not names or (project.target and project.date is None and passed_over):
        return project
    classes = _classes(project.target, frame)
    usable = classes >= 0
    if not usable.any():
        return project
    dated = {name: _is_dated(frame[name])[usable] for name in names}
    reasons = {name: _reason(dated[name], classes[usable]) for name in names}
    changed = {
        name: replace(project.variables[name], role=Role.IGNORED, reason=reason)
        for name, reason in reasons.items()
    }
    if fit := [name for name in names if reasons[name] is IgnoredAs.DATE]:
        if project.date not in fit:
            fit.sort(key=lambda name: _is_trait(project, frame, name))
        full = (name for name in fit if name == project.date or dated[name].mean() >= _NEARLY_ALL)
        axis = next(full, fit[0])
        changed[axis] = replace(changed[axis], role=Role.DATE, reason=IgnoredAs.UNSAID)
    return project.with_variables(changed)


def _is_trait(project: Project, frame: pd.DataFrame, name: str) -> bool:
    """Whether all of an account's rows have the same date, as they do the day of its opening."""
    likely = (n for n, one in project.variables.items() if one.reason == IgnoredAs.LIKELY_GROUP)
    group = project.group or next(likely, None)
    return group is not None and bool((frame.groupby(group)[name].nunique() <= 1).all())


def _is_dated(column: "pd.Series[Any]") -> Bools:
    days = column.dt.tz_localize(None).to_numpy("datetime64[D]")
    dated: Bools = (days >= _REAL_DAYS[0]) & (days < _REAL_DAYS[1])
    return dated


def _classes(target: Target | None, frame: pd.DataFrame) -> Ints:
    """A number for each row's outcome, and -1 for a row that is set aside."""
    if target is None:
        return np.zeros(len(frame), np.int64)
    if target.kind is Kind.CONTINUOUS:
        return np.where(frame[target.column].isna(), -1, 0)
    values = as_values(frame[target.column], numeric=False)
    numbers = [
        -1 if level in target.excluded else int(level in target.events) if target.events else at
        for at, level in enumerate(values.levels or ())
    ]
    return values.per_row(numbers, blank=-1)


def _reason(dated: Bools, classes: Ints) -> IgnoredAs:
    rows = np.bincount(classes)
    judged = rows >= _LEAST_CLASS_ROWS
    shares = np.bincount(classes, dated)[judged] / rows[judged]
    if len(shares) and shares.min() < shares.max() / 2:
        return IgnoredAs.OUTCOME_DATE
    return IgnoredAs.DATE if dated.mean() >= 0.5 else IgnoredAs.SPARSE_DATE
