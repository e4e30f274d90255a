"""Deriving a variable: by a formula, or by crossing two binned variables."""

from collections.abc import Mapping

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.formula.tree import FormulaError
from scoredesk.core.values import level_name
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.profiles import check_levels
from scoredesk.data.vain_tests import vain_tests
from scoredesk.project.crossing import cross_formula, cross_name
from scoredesk.project.formula_edits import checked_name, put_formula
from scoredesk.project.formulas import named_in, users_of, why_ignored
from scoredesk.project.ordering import set_order
from scoredesk.project.state import Project


def derive(project: Project, dataset: Dataset, name: str, formula: str) -> Project:
    """Add a derived variable, or give one another formula. It then waits to be binned.

    A new category is put in its evident order, if it has one. So is one whose levels have changed.
    """
    changed = put_formula(project, name, formula)
    known = name in project.derived
    name = name if known else changed.derived[-1]
    variable = changed.variables[name]
    if changed is project or not variable.type.has_levels:
        return changed
    column = dataset.column(changed, name)
    check_levels(name, column)
    outgrown = variable.order and not set(map(level_name, column.dropna().unique())) <= {
        *variable.order
    }
    if outgrown or not known:
        return set_order(changed, name, order_of(column, name) or None)
    return changed


def derive_each(project: Project, dataset: Dataset, formulas: Mapping[str, str]) -> Project:
    """In order, so that each may use those before it."""
    if not isinstance(formulas, Mapping):
        raise ScoreDeskError("Give the variables to derive as a dict of name -> formula.")
    for name, formula in formulas.items():
        try:
            project = derive(project, dataset, name, formula)
        except FormulaError as error:
            raise ScoreDeskError(f"{name}: {error.placed(formula)}") from None
    return project


def cross(project: Project, first: str, second: str, name: str | None = None) -> Project:
    """Add a plain category with a level for each pair of two variables' present bins."""
    formula = cross_formula(project, first, second)
    name = checked_name(project, cross_name(first, second) if name is None else name)
    return put_formula(project, name, formula)


def derive_notices(project: Project, dataset: Dataset, name: str) -> list[str]:
    """What may surprise the analyst in a variable that has just been derived."""
    column = dataset.column(project, name)
    seen = dataset.unsealed_in_frame(project)
    column, formula = column[seen], project.variables[name].formula
    notices = [why_ignored(project, name), *vain_tests(project, formula, dataset.frame, seen)]
    where = f" of {sample}" if (sample := dataset.which_rows(project)) else ""
    if column.isna().all():
        notices.append(f"{name!r} is blank in every row{where}.")
    elif column.nunique(dropna=False) == 1:
        notices.append(f"{name!r} is the same in every row{where}.")
    return [notice for notice in notices if notice]


def followers_notice(before: Project, after: Project, name: str) -> str:
    """A cross keeps its cuts, and an exclusion its limit, whatever becomes of their input."""
    earlier = before.variables.get(name)
    if earlier is None or earlier.formula == after.variables[name].formula:
        return ""
    exclusions = [one.name for one in after.exclusions if name in named_in(after, one.condition)]
    if not (followers := [*users_of(after, name), *exclusions]):
        return ""
    return (
        f"{name!r} is used by {listed(followers, 4)}, whose cuts and constants stay as they are. "
        "Check that they suit its new values."
    )
