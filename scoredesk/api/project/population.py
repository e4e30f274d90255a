"""Who the model is for and what counts as bad, with the account of every row."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import warn_of
from scoredesk.api.project.base import ProjectBase
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion
from scoredesk.data.waterfall import waterfall
from scoredesk.jobs.derive import derive_notices
from scoredesk.jobs.derive_target import define_target
from scoredesk.jobs.exclusions import exclude_rows, idle_exclusions
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.project import exclusions, state
from scoredesk.project.derived_target import Definition


class Population(ProjectBase):
    """An exclusion moves no other row between samples. Scoring ignores it, and scores every row."""

    @property
    def exclusions(self) -> dict[str, str]:
        """Each exclusion's condition by its name, in the order in which they are applied."""
        return {one.name: one.condition for one in self.project.exclusions}

    def exclude_rows(self, condition: str, name: str | None = None, *, reason: str = "") -> Self:
        """Leave the rows that meet a condition out of every sample.

        Parameters
        ----------
        condition : str
            In the language of `derive`. A row for which it is blank is not excluded.
        name : str, optional
            What the waterfall calls it. By default the `reason`, or else the condition.

        Examples
        --------
        >>> project.exclude_rows("term > 60", reason="Policy").waterfall()  # doctest: +SKIP
        """
        check_text(condition=condition, name=name or "")
        name = name or (reason and exclusions.unused_name(self.project, reason))
        project = exclude_rows(self.project, self._dataset, condition, name)
        return self._with_exclusion("exclude rows", project, reason)

    def edit_exclusion(
        self,
        exclusion: str,
        condition: str | None = None,
        *,
        name: str | None = None,
        position: int | None = None,
        reason: str = "",
    ) -> Self:
        """Give the named exclusion another `condition`, `name` or `position`, where 0 is the first.

        Only another condition puts the bins and the model out of date.
        """
        at = exclusions.position_of(self.project, exclusion)
        old = self.project.exclusions[at]
        condition = old.condition if condition is None else condition
        name = old.own_name if name is None else name
        check_text(condition=condition, name=name)
        project = exclude_rows(self.project, self._dataset, condition, name, exclusion)
        if position is not None:
            project = exclusions.move_exclusion(project, project.exclusions[at].name, position)
        return self._with_exclusion("edit exclusion", project, reason)

    def remove_exclusion(self, exclusion: str, *, reason: str = "") -> Self:
        """Return the named exclusion's rows to the samples that they were drawn for."""
        project = exclusions.remove_exclusion(self.project, exclusion)
        return self._edited("remove exclusion", project, reason)

    def define_target(
        self, name: str, event_when: str, indeterminate_when: str = "", *, reason: str = ""
    ) -> Self:
        """Make the target from other columns, which cease to be predictors.

        Parameters
        ----------
        name : str
            Of the derived column, which holds `bad`, `indeterminate` or `good`.
        event_when : str
            The condition for a bad row, such as `"dpd >= 90"`. Where it is blank, so is the target.
        indeterminate_when : str, optional
            Of the rows that are not bad, these are left out of fitting, but counted and scored.
        """
        wanted = Definition(event_when, indeterminate_when)
        project = define_target(self.project, self._dataset, name, wanted)
        assert project.target is not None
        edited = self._edited("define target", project, reason, name)
        warn_of(derive_notices(edited.project, self._dataset, project.target.column))
        return edited

    def waterfall(self) -> pd.DataFrame:
        """A row for each step from all rows to the samples, indexed by its name.

        Returns
        -------
        DataFrame
            `step` is the kind of line, and `condition` an exclusion's. `rows`, `share` and `left`
            count every row. `weight`, `events` and `mean` (the event rate, or the target's mean)
            leave out the `sealed` ones. A `deferred` exclusion tells the outcome, and so reaches
            the test sample only once that is opened.
        """
        lines = waterfall(self._on_record, self._dataset)
        types: dict[str, Any] = {
            "step": str,
            "left": "Int64",
            "events": "Int64",
            "weight": float,
            "mean": float,
            "share": float,
        }
        return pd.DataFrame(map(asdict, lines)).astype(types).set_index("name")

    def indeterminates(self) -> pd.DataFrame:
        """Where the model puts the indeterminate rows, beside the bads and the goods.

        Returns
        -------
        DataFrame
            A row for each `outcome` and score `band`, with its `rows`, their `weight`, their
            `share` of the outcome, and the outcome's `mean` score. Sealed rows are left out.
        """
        found = diagnose_model(self.project, self._dataset).indeterminates
        if found is None:
            raise ScoreDeskError("No indeterminate row is open to look at.")
        return pd.DataFrame(found.records)

    def _with_exclusion(self, action: str, project: state.Project, reason: str) -> Self:
        edited = self._edited(action, project, reason)
        new = [one for one in project.exclusions if one not in self.project.exclusions]
        warn_of(idle_exclusions(edited.project, self._dataset, new))
        return edited


def as_exclusions(given: Any) -> list[Exclusion]:
    """From a condition, several, or a mapping of names to them."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [("", one) for one in (given if isinstance(given, list | tuple) else [given])]
    for name, condition in pairs:
        check_text(exclude_rows=condition, name=name)
    return [Exclusion.of(condition, name) for name, condition in pairs]


def check_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise ScoreDeskError(f"`{name}` must be text, not a {type(value).__name__}.")
