"""Deriving a variable by a formula."""

from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.profiles import check_levels
from scoredesk.project.formula_edits import put_formula
from scoredesk.project.ordering import set_order
from scoredesk.project.state import ColumnType, Project


def derive(project: Project, dataset: Dataset, name: str, formula: str) -> Project:
    """Add a derived variable, or give one another formula. It then waits to be binned."""
    changed = put_formula(project, name, formula)
    name = name if name in project.derived else changed.derived[-1]
    if changed.variables[name].type is ColumnType.CATEGORY:
        column = dataset.column(changed, name)
        check_levels(name, column)
        if name not in project.variables and (order := order_of(column, name)):
            changed = set_order(changed, name, order)
    return changed
