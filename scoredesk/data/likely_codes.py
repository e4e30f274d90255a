"""Spotting numbers, such as -999, that stand for "unknown" and are not yet special codes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.codes import as_codes
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import write_number
from scoredesk.data.dataset import Dataset
from scoredesk.project.settings import follow_inputs, outdate
from scoredesk.project.state import ColumnType, Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress

_MOST_CODES = 5
_LEAST_ROWS = 3
_LEAST_SHARE = 0.005
# So many different values show where a variable ends.
_MANY_VALUES = 30
# A code has this many times the rows of the values next to it.
_HEAP = 5
# 96 to 99, 997, 999.9, 888.
_LOOKS_MADE_UP = re.compile(r"9+[5-9](\.9+)?|9{3,}\d|7{2,}|8{2,}")
_UNMISTAKABLE = re.compile(r"9{4,}\d?(\.9+)?")


def likely_codes(totals: CumulativeCounts) -> tuple[float, ...]:
    """Values at either end that look made up and lie apart from the rest, in rising order."""
    if totals.levels is not None:
        return ()
    start, stop = totals.values.searchsorted([-np.finfo(float).max, np.inf]).tolist()
    values, rows = totals.values[start:stop], np.diff(totals.rows[0, start : stop + 1])
    low = _negative_codes(values, rows) or _far_codes(-values, rows)
    falling = values[low:][::-1], rows[low:][::-1]
    high = _far_codes(*falling) or int(_is_lone_code(*falling))
    kept = len(values) - high
    low = low or int(_is_lone_code(-values[:kept], rows[:kept]))
    return (*values[:low].tolist(), *values[kept:].tolist())


def find_likely_codes(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> dict[str, tuple[float, ...]]:
    """Those of every predictor that has any, from the training rows."""
    names = [n for n in project.predictors if project.variables[n].type is ColumnType.NUMBER]
    count = dataset.counter(project, names, progress)
    found = map_on_cores(lambda name: likely_codes(count(name)), names, progress)
    return {name: codes for name, codes in zip(names, found, strict=True) if codes}


class CodeSpotter:
    """Notes likely special codes as variables are binned, which spares sorting each one again."""

    def __init__(self, dataset: Dataset) -> None:
        self.codes: dict[str, tuple[float, ...]] = {}
        self._dataset, dataset.on_count = dataset, self._note

    def _note(self, name: str, totals: CumulativeCounts) -> None:
        self.codes[name] = likely_codes(totals)

    def shared_codes(self, project: Project) -> list[float]:
        """The codes of several variables, if no variable has one of them as an ordinary value."""
        if sum(map(bool, self.codes.values())) < 2:
            return []
        shared = {code for codes in self.codes.values() for code in codes}
        for name, own in self.codes.items():
            column = self._dataset.predictor(project, name)
            if column.levels is None and np.isin(column.numbers, list(shared - {*own})).any():
                return []
        return sorted(shared)


def with_codes(project: Project, found: Mapping[str, Sequence[float]]) -> Project:
    """Add to each variable's special codes."""
    changed = {
        name: replace(
            project.variables[name], special=as_codes([*project.special_for(name), *codes])
        )
        for name, codes in found.items()
        if codes
    }
    return follow_inputs(project, outdate(project.with_variables(changed), changed))


def _far_codes(values: Floats, rows: Floats) -> int:
    """How many of the first values, which are the largest, are codes beyond the rest."""
    names = [write_number(value) for value in values[:_MOST_CODES].tolist()]
    for count in range(min(len(names), len(values) - 2), 0, -1):
        if not all(map(_LOOKS_MADE_UP.fullmatch, names[:count])):
            continue
        rest, held = values[count:], rows[:count].sum()
        gap, span = values[count - 1] - rest[0], rest[0] - rest[-1]
        # Terms of 12, 24, 36 and 96 months are far apart, but in long steps.
        far = gap >= max(2 * span, 10 * span / (len(rest) - 1))
        if far and (held >= _LEAST_ROWS or _UNMISTAKABLE.fullmatch(names[count - 1])):
            return count
        heaped = held >= _HEAP * rows[count : count + _HEAP].max()
        if heaped and values[count - 1] > 990 and gap >= span / 10:
            return count
    return 0


def _is_lone_code(values: Floats, rows: Floats) -> bool:
    """Whether the first value, which is the largest, is a code however it is written.

    It is a heap far from all else, as 365243 among negative days, or a zero well short of scores.
    """
    if len(values) <= _MANY_VALUES or rows[0] < _LEAST_ROWS:
        return False
    gap, span = values[0] - values[1], values[1] - values[-1]
    if values[0] == 0:
        return bool(gap >= 0.4 * span)
    return bool(gap >= 2 * span and rows[0] >= max(_HEAP * rows[1], _LEAST_SHARE * rows.sum()))


def _negative_codes(values: Floats, rows: Floats) -> int:
    """How many values are small negative codes under counts or amounts that start from zero."""
    count = int(values.searchsorted(0))
    if not 0 < count <= _MOST_CODES or len(values) < count + 2:
        return 0
    codes, rest = values[:count], values[count:]
    short = all(code % 1 == 0 and (code > -10 or _is_made_up(code)) for code in codes.tolist())
    if not short or rows[:count].sum() < _LEAST_ROWS * count:
        return 0
    # A scale of -2, -1, 0, 1, 2 runs on without a break; -1 under 0 to 500 days does not go on.
    apart = codes[-1] < -2 or rest[0] - codes[-1] > 2 * np.median(np.diff(rest[:_HEAP]))
    usual = np.median(rows[count : count + _MANY_VALUES])
    lone_heap = len(rest) >= _MANY_VALUES and rows[count - 1] >= _HEAP * usual
    return count if apart or lone_heap or _is_shelf(rows[:count], rows[count:]) else 0


def _is_shelf(negative: Floats, rest: Floats) -> bool:
    """Whether the rows drop sharply below zero and then stay level, where a tail would taper."""
    nearest = negative[-1]
    drops = rest[0] >= 3 * nearest and rest[1] >= 2 * nearest
    return bool(drops and len(negative) > 1 and negative[:-1].max() >= max(nearest / 2, 10))


def _is_made_up(code: float) -> bool:
    return _LOOKS_MADE_UP.fullmatch(write_number(-code)) is not None
