"""Derived variables: formulas, and crosses of two binned variables."""

from typing import Self

import pandas as pd

from scoredesk.api.arguments import warn_of
from scoredesk.api.project.base import ProjectBase
from scoredesk.binning.cross_table import cross_table
from scoredesk.core.formula.tree import FormulaError
from scoredesk.core.target import Kind
from scoredesk.jobs.derive import cross, derive, derive_notices, followers_notice
from scoredesk.project import formula_edits


class Derivations(ProjectBase):
    """A derived variable is binned like any other, and is computed from raw columns in scoring."""

    @property
    def formulas(self) -> dict[str, str]:
        """Each derived variable's formula, by its name."""
        return {name: self.project.variables[name].formula for name in self.project.derived}

    def derive(self, name: str, formula: str, *, reason: str = "") -> Self:
        """Add a variable that is computed from other columns, or give one another formula.

        Parameters
        ----------
        name : str
        formula : str
            An SQL expression, such as `"loan_amnt / annual_inc"`. Put a name with spaces in
            double quotes. A blank, a special code or a division by zero gives a blank.

        Examples
        --------
        >>> project = project.derive("history", "MONTHS_BETWEEN(applied, opened)")  # doctest: +SKIP
        """
        known = isinstance(name, str) and name in self.project.derived
        try:
            project = derive(self.project, self._dataset, name, formula)
        except FormulaError as error:
            raise error.placed(formula) from None
        name = name if known else project.derived[-1]
        edited = self._edited("edit formula" if known else "derive", project, reason, name)
        warn_of(derive_notices(edited.project, self._dataset, name))
        warn_of(filter(None, [followers_notice(self.project, project, name)]))
        return edited

    def rename_derived(self, name: str, new_name: str, *, reason: str = "") -> Self:
        """Its bins stay, and the formulas and exclusions that use it follow."""
        self._check_column(name)
        project = formula_edits.rename_derived(self.project, name, new_name)
        return self._edited("rename variable", project, reason, new_name)

    def remove_derived(self, name: str, *, reason: str = "") -> Self:
        """Remove a derived variable that no other formula or exclusion uses."""
        self._check_column(name)
        project = formula_edits.remove_derived(self.project, name)
        return self._edited("remove variable", project, reason)

    def cross(self, first: str, second: str, name: str | None = None, *, reason: str = "") -> Self:
        """Add a category, by default `first_x_second`, with a level for each pair of their bins.

        Its formula holds the bins as they are. A later edit of those does not change it.
        """
        for one in (first, second):
            self._check_column(one)
        project = cross(self._binned, first, second, name)
        return self._edited("cross variables", project, reason, project.derived[-1])

    def cross_table(self, first: str, second: str) -> pd.DataFrame:
        """The training rows in each pair of two variables' bins.

        Returns
        -------
        DataFrame with a row for each of the first variable's bins
            `table["count"]` has a column for each of the second's. So has `table["event_rate"]`,
            or `table["mean"]` for an amount, or `table["share_<class>"]` for each class.
        """
        for one in (first, second):
            self._check_column(one)
        table = cross_table(self._binned, self._dataset, first, second)
        rates = {f"share_{name}": table.rates(at) for at, name in enumerate(table.classes)}
        if table.tally.kind is not Kind.MULTICLASS:
            rates = {"event_rate" if table.tally.kind is Kind.BINARY else "mean": table.rates()}
        axes = pd.Index(table.down, name=first), pd.Index(table.across, name=second)
        grids = {"count": table.grid(table.tally.count), **rates}
        return pd.concat({key: pd.DataFrame(grid, *axes) for key, grid in grids.items()}, axis=1)
