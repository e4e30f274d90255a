"""What the sample tells of the whole table: how finely to count a column, and what groups cost."""

import math
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Ints
from scoredesk.core.clustering import design_effect
from scoredesk.core.codes import CodeRange, codes_for
from scoredesk.core.grid import Grid, fitted_grid
from scoredesk.core.lots import tenths
from scoredesk.core.samples import Sample
from scoredesk.core.values import as_values
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, ByMonth, ByValue, Grouping, Key
from scoredesk.data.profiles import MOST_LEVELS
from scoredesk.engines.extent import Extent
from scoredesk.project.formulas import meaning
from scoredesk.project.state import ColumnType, Project

MOST_VALUES, _MOST_COARSE_VALUES = 50_000, 400
_DIGITS, _NARROW_DIGITS = 14, 6


@dataclass(eq=False)
class Resolution:
    """`narrow` names the 32-bit columns of the `sample`."""

    sample: Dataset
    extent: Extent
    narrow: frozenset[str]
    _distinct: dict[Hashable, float] = field(default_factory=dict)
    _grids: dict[Hashable, Grid] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def distinct(self, project: Project, name: str) -> float:
        key = name, meaning(project, name)
        if key not in self._distinct:
            column = self.sample.column(project, name)
            column = column.dt.floor("D") if column.dtype.kind == "M" else column
            self._distinct[key] = self.extent.distinct(column)
        return self._distinct[key]

    def can_count(self, project: Project, name: str) -> bool:
        is_number = project.variables[name].type is ColumnType.NUMBER
        return is_number or self.distinct(project, name) <= 2 * MOST_LEVELS

    def grid(self, project: Project, key: ByValue) -> Grid | None:
        """It keeps every edge that it was ever given, so an undo needs no new count."""
        name, variable = key.name, project.variables[key.name]
        most = _MOST_COARSE_VALUES if key.coarse else MOST_VALUES
        if variable.type is not ColumnType.NUMBER or self.distinct(project, name) <= most:
            return None
        kept, edges = (key, meaning(project, name)), list(variable.edges)
        for code in codes_for(project.special_for(name), numeric=True):
            if not isinstance(code, str):
                low, high = (code.low, code.high) if isinstance(code, CodeRange) else (code, code)
                edges += low, math.nextafter(high, math.inf)
        with self._lock:
            if kept not in self._grids:
                numbers = self.sample.values_in(project, name, numeric=True).numbers
                if not np.isfinite(numbers).any():
                    return None
                digits = _NARROW_DIGITS if name in self.narrow else _DIGITS
                self._grids[kept] = fitted_grid(numbers, 1 if key.coarse else 10, digits)
            grid = self._grids[kept] = self._grids[kept].with_edges(edges)
        return grid

    def design_effect(self, project: Project, keys: Grouping) -> float:
        """The table's, as the sample shows it."""
        divider = self.sample.unchecked_divider(project)
        rows = np.flatnonzero(divider.samples == Sample.TRAINING)
        if divider.outcome.groups is None or not len(rows):
            return 1.0
        cells = np.zeros(len(rows), np.int64)
        for key in keys:
            places = self._roughly(project, key)[rows]
            cells = pd.factorize(cells * (places.max() + 1) + places)[0]
        effect = design_effect(cells, divider.outcome.take(rows))
        return self.sample.in_whole_groups(project, effect)

    def _roughly(self, project: Project, key: Key) -> Ints:
        """Each row's level, month or bin, or its tenth of the numbers."""
        sample = self.sample
        if isinstance(key, ByBin):
            return sample.bin_numbers(project, key)
        if isinstance(key, ByValue | ByMonth):
            column = sample.columns(project, [key.name])[key.name]
            if column.dtype.kind == "M":
                months = column.dt.year * 12 + column.dt.month
                return np.asarray(pd.factorize(months, use_na_sentinel=False)[0])
            values = as_values(
                column, numeric=project.variables[key.name].type is ColumnType.NUMBER, words=True
            )
            if values.levels is not None:
                return values.per_row(range(len(values.levels)), blank=len(values.levels))
            numbers = values.numbers
        else:
            numbers = sample.sums(project, key)[:, -1]
        return np.append(tenths(numbers), np.nan).searchsorted(numbers, "right")
