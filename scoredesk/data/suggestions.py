"""Spotting what a set-up may lack: a weight, counts, or a group such as the customer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import pandas as pd

from scoredesk.core.outcome import MOST_COUNTED_ROWS, WeightKind
from scoredesk.core.target import Kind, plain_words
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Project, Role

_WEIGHT = r"(weights?|wt|wgt|权重)"
_BARE_WEIGHT = re.compile(_WEIGHT)
_SAMPLING_WEIGHT = re.compile(rf"(sample|sampling|samp|case|survey|row|obs|class|样本) ?{_WEIGHT}")
_HINT = re.compile(rf"{_WEIGHT}|\b(w|sw|pw|ipw|factor|multiplier)\b")
_COUNT = re.compile(r"n|counts?|cnt|freq|frequency|loans|accounts|cases|频数")
_PARTY = (
    "(customer|cust|client|borrower|obligor|debtor|member|applicant|household|person|user"
    "|account|acct|company|firm|issuer|entity|counterparty|客户|企业)"
)
_CODE = "(id|no|nr|number|key|code|ref|name|号|编号|名称)"
_NAMES_A_PARTY = re.compile(
    rf"{_PARTY}|({_PARTY}|loan|contract) ?{_CODE}|id ?{_PARTY}|id|name|symbol|ticker"
)

# A borrower's or a vehicle's weight takes many values; a sample's has one for each stratum.
_MOST_STRATA = 12
# A table of counts has a row for each combination of a few values.
_FEW_ROWS = 200
_LEAST_MEAN_COUNT = 5
_LEAST_GROUPS = 30
_LEAST_REPEATS = 0.02


class Likeness(Enum):
    WEIGHT = auto()
    COUNTS = auto()
    GROUP = auto()


@dataclass(frozen=True)
class Suggestion:
    """`number` is how many rows the column counts, or how many groups it has."""

    likeness: Likeness
    column: str
    number: int = 0

    def __str__(self) -> str:
        if self.likeness is Likeness.WEIGHT:
            return f"{self.column!r} looks like a sampling weight."
        if self.likeness is Likeness.COUNTS:
            return f"{self.column!r} looks like a count of rows, {self.number:,} in all."
        return (
            f"{self.column!r} looks like a group: its {self.number:,} values repeat. "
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
    found = next(_weights(project, frame, free), None), next(_groups(project, frame, free), None)
    return [suggestion for suggestion in found if suggestion is not None]


def looks_like_weight(name: str, frame: pd.DataFrame) -> bool:
    words = plain_words(name)
    plainly = bool(_SAMPLING_WEIGHT.fullmatch(words))
    if not (plainly or _BARE_WEIGHT.fullmatch(words)) or not _could_weigh(frame[name]):
        return False
    distinct = frame[name].nunique()
    return distinct > 1 and (plainly or distinct <= _MOST_STRATA)


def _weights(project: Project, frame: pd.DataFrame, free: list[str]) -> Iterator[Suggestion]:
    if project.weight_kind is WeightKind.COUNTS:
        return
    for name in free if project.weight is None else [project.weight]:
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
    if not _could_weigh(frame[name]) or frame[name].min() == 0 or frame[name].nunique() < 2:
        return False
    return bool(frame[name].groupby(frame[target.column]).nunique().max() == 1)


def _could_weigh(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "iuf" and not column.hasnans and bool((column >= 0).all())


def _could_count(column: "pd.Series[Any]", named_so: bool) -> bool:
    if not _could_weigh(column) or not len(column) < column.sum() <= MOST_COUNTED_ROWS:
        return False
    # One whole weight for the goods and one for the bads is how a sample is weighted.
    varied = column.nunique() > 2 and column.mean() >= _LEAST_MEAN_COUNT
    return bool((named_so or varied) and (column % 1 == 0).all())


def _groups(project: Project, frame: pd.DataFrame, free: list[str]) -> Iterator[Suggestion]:
    if project.group is not None:
        return
    for name in free:
        if not _NAMES_A_PARTY.fullmatch(plain_words(name)):
            continue
        groups, rows = frame[name].nunique(), frame[name].count()
        if _LEAST_GROUPS <= groups <= (1 - _LEAST_REPEATS) * rows:
            yield Suggestion(Likeness.GROUP, name, groups)
