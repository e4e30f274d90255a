"""A table's derived columns, each computed once for as long as its formula means the same."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scoredesk.core.errors import not_found
from scoredesk.core.formula.tree import Expression
from scoredesk.data.formula_values import column_of, joined
from scoredesk.project.formulas import meaning
from scoredesk.project.state import Project

_CACHE_BYTES = 1 << 29


@dataclass(eq=False)
class DerivedColumns:
    """Safe to use from several threads."""

    frame: pd.DataFrame
    _kept: OrderedDict[Expression, "pd.Series[Any]"] = field(default_factory=OrderedDict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def column(self, project: Project, name: str) -> "pd.Series[Any]":
        """Any of the project's columns, with a row for each of the frame's."""
        expression = meaning(project, name)
        if expression is None:
            if name not in self.frame.columns:
                raise not_found("column", name, [*self.frame.columns, *project.derived])
            return self.frame[name]
        with self._lock:
            column = self._kept.pop(expression, None)
        if column is None:
            column = column_of(expression, self.frame, name)
        with self._lock:
            self._kept[expression] = column
            while len(self._kept) * 8 * len(self.frame) > _CACHE_BYTES and len(self._kept) > 1:
                self._kept.popitem(last=False)
        return column.rename(name)

    def table(self, project: Project, names: list[str] | None = None) -> pd.DataFrame:
        """The named columns, or else all of the project's."""
        derived = [name for name in project.derived if names is None or name in names]
        raw = (
            self.frame
            if names is None
            else self.frame[[n for n in dict.fromkeys(names) if n not in derived]]
        )
        return joined(raw, [self.column(project, name) for name in derived])
