"""Reject inference: giving declined applicants outcomes, and reading what that did."""

from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_path,
    as_project_rows,
    column_names,
    is_location,
    level_names,
    one_of,
    refuse_unused,
    warn_of,
)
from scoredesk.api.project.base import ProjectBase
from scoredesk.jobs.rejects import WantedRejects, infer_rejects, remove_inference
from scoredesk.model.inference_review import review_inference
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ScoringOptions
from scoredesk.project.rejects import InferBy, InferenceSettings


class Rejects(ProjectBase):
    def infer_rejects(
        self,
        rejects: AnyTable | Location | None = None,
        *,
        method: str = "fuzzy",
        factor: float = 2.0,
        accept_rate: float | None = None,
        cutoff: float | None = None,
        seed: int = 1,
        values: Any = None,
        blank: bool = False,
        keep: Any = None,
        reason: str = "",
        **reading: Any,
    ) -> Self:
        """Infer the outcomes of declined applicants, then bin and fit again with them.

        Hand-made bins are kept and counted again. What needs attention comes as warnings.

        Parameters
        ----------
        rejects : path, or a pandas, polars or Arrow table, optional
            Without it, `values` or `blank` finds them among the project's own rows. With none of
            the three, they are the same as last time.
        method : {"fuzzy", "parcelling", "cutoff"}, default "fuzzy"
        factor : float, default 2
            A reject's odds of bad, over those of an accepted applicant with the same score.
        accept_rate : float, optional
            The share of all applicants that was accepted. By default, as the rows are weighted.
        cutoff : float, optional
            For "cutoff", rejects riskier than this score are bad. By default it follows `factor`.
        seed : int, default 1
            For "parcelling".
        values : value or list of values, optional
            Those of the target that mark a reject, such as "Declined".
        blank : bool, default False
            Whether a blank target marks a reject.
        keep : str or list of str, optional
            Variables to use as they are, although rejects seem to lack them.
        **reading
            For a table, the overrides of `score_file`.

        Examples
        --------
        >>> project.infer_rejects("rejects.csv", factor=3, accept_rate=0.7)  # doctest: +SKIP
        """
        by = one_of(InferBy, "method of reject inference", method)
        settings = InferenceSettings(by, factor, accept_rate, cutoff, seed, (*column_names(keep),))
        table = None
        if rejects is None:
            refuse_unused(reading, "there is no table of rejects to read")
        else:
            table = as_path(rejects) if is_location(rejects) else as_project_rows(rejects)
        wanted = WantedRejects(table, ScoringOptions.given(reading), level_names(values), blank)
        found = infer_rejects(self.project, self._dataset, installed(), wanted, settings)
        warn_of([*found.notices, *current_model(found.project).notices])
        return self._edited("infer rejects", found.project, reason)

    def remove_inference(self, *, reason: str = "") -> Self:
        """Go back to bins of the accepts alone. The model then needs a new fit."""
        return self._edited("remove reject inference", remove_inference(self.project), reason)

    def reject_rates(self, name: str | None = None) -> pd.DataFrame:
        """Known and inferred bad rates in training: by a variable's bins, or else by score band.

        The columns are accepts, rejects, accept_rate, known_bad_rate, inferred_bad_rate,
        combined_bad_rate and rejects_safer. The bands are of the accepts-only card's score.
        """
        review = review_inference(self.project, self._dataset)
        rates = review.bands if name is None else review.bins(self._binned, name)
        figures = {column.key: column.values for column in rates.columns}
        index = pd.Index(rates.labels, name=name or "score")
        return pd.DataFrame(figures | {"rejects_safer": rates.safer}, index=index)
