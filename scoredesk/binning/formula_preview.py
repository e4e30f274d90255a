"""What a formula would give, before it is added. No held-out row is looked at."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.binning.propose import propose
from scoredesk.core.arrays import Ints
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tree import columns_of
from scoredesk.core.samples import Sample
from scoredesk.core.values import as_values
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.formula_values import column_of
from scoredesk.data.profiles import Profile, check_levels, profile
from scoredesk.data.vain_tests import vain_tests
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.formulas import formulas_of
from scoredesk.project.state import ColumnType, Project

# So many rows are previewed between two keystrokes, and give an IV to about two decimals.
QUICK_ROWS = 100_000
_EXAMPLES = 100


@dataclass(frozen=True, eq=False)
class FormulaPreview:
    """Of some training rows or, before there is a target, of any. There are `every` such rows.

    `examples` holds a few of them: the raw columns, and last the result. There is no `binning`
    without a target, or for dates, or if that failed, and `failure` then says why.
    """

    examples: pd.DataFrame
    profile: Profile
    every: int
    binning: Binning | None = None
    failure: str = ""
    notices: tuple[str, ...] = ()

    @property
    def whole(self) -> bool:
        return self.profile.rows == self.every


def preview_formula(
    project: Project, dataset: Dataset, registry: Registry, name: str, most_rows: int | None = None
) -> FormulaPreview:
    """`project` has the variable on trial. With `most_rows`, they are spread over the file."""
    expression, variable = formulas_of(project, [name]).expression(name), project.variables[name]
    assignment = None if project.target is None else dataset.assignment(project)
    every = (
        np.arange(len(dataset.frame)) if assignment is None else assignment.rows(Sample.TRAINING)
    )
    rows, counted = _spread(every, most_rows), dataset.counted_rows(project)
    in_frame = rows if counted is None or assignment is None else counted[rows]
    raw = dataset.frame[columns_of(expression)].take(in_frame)
    column = column_of(expression, raw, name)
    shown = _spread(np.arange(len(rows)), _EXAMPLES)
    examples = pd.concat([raw.take(shown), column.take(shown)], axis=1)
    binning, failure = None, ""
    if assignment is not None and variable.type is not ColumnType.DATE:
        try:
            order = project.order_for(name)
            if variable.type.has_levels:
                check_levels(name, column)
                order = order or order_of(column, name) or None
            values = as_values(column, numeric=variable.type is ColumnType.NUMBER)
            outcome = assignment.training if rows is every else assignment.outcome.take(rows)
            outcome.check_varies(name)
            totals = count_values(values, outcome, project.special_for(name), order)
            binning = propose(totals, project.method_for(name), registry)
        except ScoreDeskError as error:
            failure = str(error)
    # A part of the rows may lack a rare level.
    notices = tuple(vain_tests(project, variable.formula, raw)) if rows is every else ()
    described = profile(column, variable.type)
    return FormulaPreview(examples, described, len(every), binning, failure, notices)


def _spread(rows: Ints, most: int | None) -> Ints:
    """One from each run of rows, by lot: a fixed step could fall in with a pattern in the file."""
    if most is None or len(rows) <= most:
        return rows
    edges = np.arange(most + 1) * len(rows) // most
    return rows[np.random.default_rng(0).integers(edges[:-1], edges[1:])]
