"""Spotting what a set-up may lack: a weight, counts, or a group such as the customer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import pandas as pd

from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind, plain_words
from scoredesk.data.count_tables import could_count, could_weigh, find_counts
from scoredesk.data.derived_columns import DerivedColumns
from scoredesk.data.likely_groups import LEAST_GROUPS, find_group, names_a_party
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Project, Role

_WEIGHT = r"(weights?|wt|wgt|权重)"
_BARE_WEIGHT = re.compile(_WEIGHT)
_SAMPLING_WEIGHT = re.compile(rf"(sample|sampling|samp|case|survey|row|obs|class|样本) ?{_WEIGHT}")
_HINT = re.compile(rf"{_WEIGHT}|\b(w|sw|pw|ipw|factor|multiplier)\b")
_COUNT = re.compile(r"n|counts?|cnt|freq|frequency|loans|accounts|cases|频数")

# A borrower's or a vehicle's weight takes many values; a sample's has one for each stratum.
_MOST_STRATA = 12
# A table of counts has a row for each combination of a few values.
_FEW_ROWS = 200
_LEAST_MEAN_COUNT = 5
_LEAST_REPEATS = 0.02


class Likeness(Enum):
    WEIGHT = auto()
    COUNTS = auto()
    GROUP = auto()


@dataclass(frozen=True)
class Suggestion:
    """`number` is how many rows the column counts, or how many groups it has, if that is known."""

    likeness: Likeness
    column: str
    number: int = 0

    def __str__(self) -> str:
        if self.likeness is Likeness.WEIGHT:
            return f"{self.column!r} looks like a sampling weight."
        if self.likeness is Likeness.COUNTS:
            total = f", {self.number:,} in all" if self.number else ""
            return f"{self.column!r} looks like a count of rows{total}."
        values = f"{self.number:,} values" if self.number else "values"
        return (
            f"{self.column!r} looks like a group: its {values} repeat. "
            "A test flatters the model unless each one's rows stay in one sample."
        )

    def taken(self, project: Project) -> Project:
        role = Role.GROUP if self.likeness is Likeness.GROUP else Role.WEIGHT
        project = settings.set_role(project, self.column, role)
        if self.likeness is Likeness.COUNTS:
            return settings.set_weight_kind(project, WeightKind.COUNTS)
        return project


def suggestions(project: Project, frame: pd.DataFrame) -> list[Suggestion]:
    """At most one about the weights, and one about the groups."""
    free = [*project.predictors, *project.with_role(Role.IGNORED)]
    free = [name for name in free if not project.variables[name].formula]
    if project.derived:  # the target or the weight may be among them
        roles = [*project.with_role(Role.TARGET), *project.with_role(Role.WEIGHT)]
        frame = DerivedColumns(frame).table(project, [*frame.columns, *roles])
    found = next(_weights(project, frame, free), None), next(_groups(project, frame, free), None)
    # A sample's number would be taken for the table's.
    return [replace(one, number=0) if project.data.sampled else one for one in found if one]


def looks_like_weight(name: str, frame: pd.DataFrame) -> bool:
    words = plain_words(name)
    plainly = bool(_SAMPLING_WEIGHT.fullmatch(words))
    if not (plainly or _BARE_WEIGHT.fullmatch(words)) or not could_weigh(frame[name]):
        return False
    distinct = frame[name].nunique()
    return distinct > 1 and (plainly or distinct <= _MOST_STRATA)


def _weights(project: Project, frame: pd.DataFrame, free: list[str]) -> Iterator[Suggestion]:
    if project.weight_kind is WeightKind.COUNTS:
        return
    candidates = free if project.weight is None else [project.weight]
    counts = find_counts(frame, project.target.column if project.target else None)
    if counts is not None and counts in candidates:
        yield Suggestion(Likeness.COUNTS, counts, int(frame[counts].sum()))
    for name in candidates:
        if project.variables[name].type is not ColumnType.NUMBER:
            continue
        chosen, named = name == project.weight, bool(_COUNT.fullmatch(plain_words(name)))
        few_rows = len(frame) <= _FEW_ROWS
        weighs = not chosen and (
            looks_like_weight(name, frame) or _weighs_classes(name, project, frame)
        )
        suspect = (chosen and named) or (few_rows and (chosen or named or weighs))
        if suspect and _could_count(frame[name], named):
            yield Suggestion(Likeness.COUNTS, name, int(frame[name].sum()))
        elif weighs:
            yield Suggestion(Likeness.WEIGHT, name)


def _weighs_classes(name: str, project: Project, frame: pd.DataFrame) -> bool:
    """Whether a column with a hint of it in its name has one weight for each outcome."""
    target = project.target
    if target is None or target.kind is Kind.CONTINUOUS or not _HINT.search(plain_words(name)):
        return False
    if not could_weigh(frame[name]) or frame[name].min() == 0 or frame[name].nunique() < 2:
        return False
    return bool(frame[name].groupby(frame[target.column]).nunique().max() == 1)


def _could_count(column: "pd.Series[Any]", named_so: bool) -> bool:
    if not could_count(column):
        return False
    # One whole weight for the goods and one for the bads is how a sample is weighted.
    varied = column.nunique() > 2 and column.mean() >= _LEAST_MEAN_COUNT
    return bool(named_so or varied)


def _groups(project: Project, frame: pd.DataFrame, free: list[str]) -> Iterator[Suggestion]:
    if project.group is not None:
        return
    # In a table of counts, each value of a predictor repeats with each outcome.
    if find_counts(frame) is None and (found := find_group(frame, free, project.data.rows)):
        yield Suggestion(Likeness.GROUP, found.column, frame[found.column].nunique())
    for name in filter(names_a_party, free):
        groups, rows = frame[name].nunique(), frame[name].count()
        if LEAST_GROUPS <= groups <= (1 - _LEAST_REPEATS) * rows:
            yield Suggestion(Likeness.GROUP, name, groups)
