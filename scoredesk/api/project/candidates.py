"""A project's named models: opening and keeping them, the champion, and comparing them."""

import html
from dataclasses import dataclass
from typing import Self

import pandas as pd

from scoredesk.api.arguments import warn_of
from scoredesk.api.predictions import as_data_frame
from scoredesk.api.project.base import ProjectBase
from scoredesk.jobs import compare
from scoredesk.plugin_host.registry import installed
from scoredesk.project import candidates


@dataclass(frozen=True, repr=False)
class ComparedModels:
    """The champion beside the other models and the incumbents. `verdict` is the plain data."""

    verdict: compare.Verdict

    @property
    def table(self) -> pd.DataFrame:
        """A row for each: kind, variables, bins, the chief metric by sample, lead and p_value."""
        return as_data_frame(self.verdict.standings.table).rename(columns={"Kind": "kind"})

    @property
    def tests(self) -> pd.DataFrame:
        """The lead over the champion and its p-value, on each sample."""
        return as_data_frame(self.verdict.standings.tests).rename(columns={"Sample": "sample"})

    @property
    def differences(self) -> dict[str, pd.DataFrame]:
        """For each other model, the settings, variables and bins in which it differs."""
        return {table.header[1]: as_data_frame(table) for table in self.verdict.differences}

    @property
    def swap_sets(self) -> dict[tuple[str, str], pd.DataFrame]:
        """As `Project.swap_set`, by the pair of names."""
        return {one.names: _swaps(one) for one in self.verdict.swap_sets}

    @property
    def notices(self) -> list[str]:
        return list(self.verdict.notes)

    @property
    def _shown(self) -> pd.DataFrame:
        table = self.verdict.standings.table
        return pd.DataFrame(table.texts, columns=table.header)

    def __repr__(self) -> str:
        return "\n".join((self._shown.to_string(index=False), *self.notices))

    def _repr_html_(self) -> str:
        notices = "".join(f"<p>{html.escape(notice)}</p>" for notice in self.notices)
        return self._shown.to_html(index=False, border=0) + notices


class Candidates(ProjectBase):
    """Edits, `fit`, `card` and `evaluate` act on the open model. The champion scores."""

    @property
    def models(self) -> list[str]:
        """The models' names, oldest first."""
        return list(self.project.candidates)

    @property
    def model_name(self) -> str:
        """The open model's name."""
        return self.project.model_name

    @property
    def champion(self) -> str:
        """The model that scores and is exported, unless another is named."""
        return self.project.champion

    def open_model(self, name: str) -> Self:
        """Work on another model's bins and settings."""
        return self._edited("open model", candidates.open_model(self.project, name), "")

    def copy_model(self, name: str, *, reason: str = "") -> Self:
        """Open a copy of the open model under a new name, to change without losing the first."""
        return self._edited("copy model", candidates.copy_model(self.project, name), reason)

    def rename_model(self, old: str, new: str, *, reason: str = "") -> Self:
        """Give a model another name."""
        return self._edited("rename model", candidates.rename_model(self.project, old, new), reason)

    def delete_model(self, name: str, *, reason: str = "") -> Self:
        """Drop a model, with its bins and settings. The champion cannot be dropped."""
        return self._edited("delete model", candidates.delete_model(self.project, name), reason)

    def set_champion(self, name: str, *, reason: str = "") -> Self:
        """Make a fitted model the one that scores and is exported."""
        return self._edited("choose champion", candidates.set_champion(self.project, name), reason)

    def add_incumbent(
        self, column: str, *, higher_is_safer: bool | None = None, reason: str = ""
    ) -> Self:
        """Compare the models with a column of outside predictions, here and in the reports.

        It may hold scores, probabilities, or ordered grades such as A to G. By default, the
        training rows say which end is the safe one.
        """
        project = compare.add_incumbent(self.project, self._dataset, column, higher_is_safer)
        return self._edited("add incumbent", project, reason)

    def remove_incumbent(self, column: str, *, reason: str = "") -> Self:
        """Stop comparing the models with a column."""
        project = compare.remove_incumbent(self.project, column)
        return self._edited("remove incumbent", project, reason)

    def set_comparison(self, *, folds: int | None = 5, approval: float | None = None) -> Self:
        """Set how the models are compared, here and in the reports.

        Parameters
        ----------
        folds : int or None, default 5
            The folds of the cross-validation; None for no cross-validation.
        approval : float, optional
            The share that a swap set approves. By default, what the champion's cut-off does.
        """
        project = compare.with_contest(self.project, folds=folds, approval=approval)
        return self._edited("change comparison", project, "")

    def compare_models(self) -> ComparedModels:
        """Every model and incumbent on each open sample and by cross-validation.

        Examples
        --------
        >>> both = project.fit().fit(method="joint", name="Joint")  # doctest: +SKIP
        >>> both.add_incumbent("grade").compare_models().table  # doctest: +SKIP
        """
        return ComparedModels(compare.compare_models(self.project, self._dataset, installed()))

    def swap_set(
        self,
        against: str,
        *,
        model: str | None = None,
        approval: float | None = None,
        sample: str | None = None,
    ) -> pd.DataFrame:
        """Whom a model and another model, or a column, treat differently at one approval rate.

        Parameters
        ----------
        against : str
            A model's name, or a column of scores or grades.
        model : str, optional
            By default the open one.
        approval : float, optional
            A share, such as 0.8. By default as `set_comparison` says.
        sample : str, optional
            By default the test sample if it is open, or else validation or cross-validation.

        Returns
        -------
        DataFrame with the columns share, count, bads and bad_rate
            A row for those approved by both, by only one, by neither, and by each in all.
            `attrs["rules"]` says where each score is cut.
        """
        project = compare.with_columns(self.project, self._dataset, [against])
        if approval is not None:
            project = compare.with_contest(project, approval=approval)
        found = compare.swap_set_of(
            project, self._dataset, installed(), model or project.model_name, against, sample
        )
        warn_of(found.contenders.notes)
        return _swaps(found)


def _swaps(found: compare.SwapSet) -> pd.DataFrame:
    frame = as_data_frame(found.table)
    frame.attrs["rules"] = found.rules
    return frame
