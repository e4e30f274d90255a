"""`sd.Project`, put together from a class for each page of the window."""

import html
from dataclasses import dataclass

from scoredesk.api.project.candidates import Candidates
from scoredesk.api.project.classes import ClassEdits
from scoredesk.api.project.evidence import Evidence
from scoredesk.api.project.formulas import Derivations
from scoredesk.api.project.grades import Grades
from scoredesk.api.project.inherited import Inheriting
from scoredesk.api.project.model import Modelling
from scoredesk.api.project.monitoring import Monitors
from scoredesk.api.project.overrides import Overrides
from scoredesk.api.project.reasons import Reasons
from scoredesk.api.project.rejects import Rejects
from scoredesk.api.project.set_up import SetUpEdits
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.candidates import standing_of


@dataclass(frozen=True, eq=False, repr=False)
class Project(
    Overrides,
    SetUpEdits,
    ClassEdits,
    Derivations,
    Evidence,
    Modelling,
    Rejects,
    Grades,
    Reasons,
    Candidates,
    Inheriting,
    Monitors,
):
    """A scorecard project: its data, bins and model. Get one from `new_project` or `open_project`.

    A project never changes. Each edit returns a new one, and takes a `reason` for the change
    log. Only `save`, `export` and `score_file` write. The data is read once, when it is first
    needed, and scoring does not need it.

    Attributes
    ----------
    bins : dict of column name -> BinnedVariable
    columns, table, changes : DataFrame
        The columns' roles, the variables' strengths, and the change log.
    selection, coefficients, card : DataFrame
        The fitted model.
    path : Path or None

    Examples
    --------
    >>> import scoredesk as sd
    >>> project = sd.new_project(loans, "bad")  # doctest: +SKIP
    >>> project = project.set_cuts("age", [25, 40], reason="Tariff").fit()  # doctest: +SKIP
    >>> project.export("card.sql")  # doctest: +SKIP
    >>> project.save("loans.scoredesk")  # doctest: +SKIP
    """

    @property
    def _summary(self) -> str:
        model = self.project.model
        state = "no model" if model is None else f"a model of {len(model.terms)} variables"
        name = self.path.name if self.path else "Project"
        if len(self.project.candidates) > 1:
            name += f" ({standing_of(self.project)})"
        return f"{name}: {state}{', out of date' if self.out_of_date else ''}"

    def __repr__(self) -> str:
        return f"<{self._summary}>"

    def _repr_html_(self) -> str:
        try:
            table = self.table.to_html(border=0)
        except ScoreDeskError as error:  # bins that wait, in a project whose data is gone
            table = html.escape(str(error))
        return f"<p><b>{html.escape(self._summary)}</b></p>\n{table}"


as_project = Project.given
