"""Rating grades, calibration tests and recalibration."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_project_rows,
    is_location,
    refuse_unused,
    several,
    warn_of,
)
from scoredesk.api.connecting import agree_to
from scoredesk.api.later import as_later
from scoredesk.api.predictions import as_data_frame
from scoredesk.api.project.base import ProjectBase
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import Edges
from scoredesk.evaluation.calibration import recalibration
from scoredesk.jobs import grades as grading
from scoredesk.jobs.later_sources import Later
from scoredesk.jobs.recalibrate import (
    Source,
    aim_of,
    last_recalibration,
    read_basis,
    recalibrate,
)
from scoredesk.model.grades.scored import check_open
from scoredesk.model.grades.search import DEFAULT_GRADES, GradeLimits
from scoredesk.model.grades.typed import evident_kind, scale_of, scale_of_grades
from scoredesk.project.read_options import ScoringOptions
from scoredesk.project.recalibration import Recalibration
from scoredesk.sdk import Table


@dataclass(frozen=True, repr=False)
class Recalibrated:
    """What a recalibration did. The new log-odds are `intercept` plus `slope` times the old."""

    record: Recalibration

    @property
    def intercept(self) -> float:
        return self.record.intercept

    @property
    def slope(self) -> float:
        return self.record.slope

    @property
    def summary(self) -> pd.DataFrame:
        """Before and after: observed, mean_pd, gini, brier, log_loss and hosmer_lemeshow_p."""
        return as_data_frame(recalibration.summary_table(self.record))

    @property
    def table(self) -> pd.DataFrame:
        """The PD and the Jeffreys test before and after, by grade or else by band."""
        return _by_group(recalibration.bands_table(self.record))

    @property
    def _shown(self) -> pd.DataFrame:
        table = recalibration.summary_table(self.record)
        return pd.DataFrame(table.texts, columns=table.header)

    def __repr__(self) -> str:
        said = recalibration.account_of(self.record)
        return "\n".join((*said, self._shown.to_string(index=False)))

    def _repr_html_(self) -> str:
        said = "".join(
            f"<p>{html.escape(one)}</p>" for one in recalibration.account_of(self.record)
        )
        return said + self._shown.to_html(index=False, border=0)


class Grades(ProjectBase):
    """Grades belong to the open model."""

    def find_grades(
        self,
        max_grades: int = DEFAULT_GRADES,
        *,
        max_share: float | None = None,
        min_share: float | None = None,
        max_p_value: float | None = None,
        by: str = "score",
        reason: str = "",
    ) -> Self:
        """Bin the training scores into the grades with the highest IV and a rising bad rate.

        Parameters
        ----------
        max_grades : int, default 10
        max_share, min_share : float, optional
            Of the sample in one grade. By default at most 0.25, or more where the grades are few.
        max_p_value : float, optional
            Neighbours' bad rates must differ with this p-value or less.
        by : {"score", "pd"}, default "score"
            Through a recalibration, score edges keep their applicants and PD edges stay put.
        """
        limits = GradeLimits(max_grades, max_share, min_share, max_p_value)
        found = grading.find_grades(self.project, self._dataset, limits, Edges(by))
        return self._edited("find grades", found, reason)

    def set_grades(
        self,
        scale: Mapping[str, float | None] | Iterable[float] | str | None = None,
        *,
        names: Iterable[str] | None = None,
        by: str | None = None,
        reason: str = "",
    ) -> Self:
        """Give the master scale; or, without `scale`, rename the grades or restate their edges.

        Parameters
        ----------
        scale : dict of name -> edge, list of edges, or text as the window takes it
            A score edge is a grade's riskiest score, and a PD edge is the PD below which it lies.
            The riskiest grade's edge is None.
        names : list of str, optional
            Safest first. By default, edges alone give the grades 1, 2, 3 and so on.
        by : {"score", "pd"}, optional
            By default, edges that all lie between 0 and 1 are PDs.

        Examples
        --------
        >>> project.set_grades({"A": 0.02, "B": 0.05, "C": 0.15, "D": None})  # doctest: +SKIP
        """
        project, kind = self.project, None if by is None else Edges(by)
        if scale is None:
            project = grading.restate_grades(project, kind or grading.grades_of(project).by)
        elif isinstance(scale, str):
            project = grading.type_grades(project, scale, kind)
        elif isinstance(scale, Mapping | pd.Series):
            given = [(str(name), _edges([edge])) for name, edge in scale.items()]
            kind = kind or evident_kind([edge for _, own in given for edge in own])
            project = grading.set_grades(project, scale_of_grades(given, kind, project.scaling))
        else:
            edges = _edges(several(scale))
            typed = scale_of(None, edges, kind or evident_kind(edges), project.scaling)
            project = grading.set_grades(project, typed)
        if names is not None:
            project = grading.name_grades(project, [str(name) for name in several(names)])
        return self._edited("set grades", project, reason)

    def remove_grades(self, *, reason: str = "") -> Self:
        """Drop the open model's master scale."""
        return self._edited("remove grades", grading.set_grades(self.project, None), reason)

    @property
    def grades(self) -> pd.DataFrame:
        """The master scale, safest first: each grade's `riskiest_score` and its `pd_below`."""
        scale, scaling = grading.grades_of(self.project), self.project.scaling
        edges = {"riskiest_score": [*scale.score_edges(scaling), float("nan")]}
        if scaling.gives_odds:
            edges["pd_below"] = [*scale.pd_edges(scaling), 1.0]
        return pd.DataFrame(edges, index=pd.Index(scale.names, name="grade"))

    def calibration(self, sample: str | None = None) -> pd.DataFrame:
        """The calibration tests: a row for each open sample or, of one `sample`, for each grade.

        A model without grades is tested in ten score bands.
        """
        tests = grading.calibration_tests(self.project, self._dataset)
        if sample is None:
            return _by_group(tests.summary).rename(str.lower)
        check_open(self.project, self._dataset, grading.sample_named(sample))
        return _by_group(tests.table(grading.sample_named(sample)))

    def calibrate(
        self,
        data: AnyTable | Location | Sequence[AnyTable | Location] | None = None,
        *,
        slope: bool = False,
        rate: float | None = None,
        sample: str | None = None,
        since: object = "",
        before: object = "",
        move_points: bool = False,
        name: str | None = None,
        engine: str | None = None,
        password: str | None = None,
        reason: str = "",
        **reading: Any,
    ) -> Self:
        """Open a recalibrated copy of the open model. `recalibration` then says what was done.

        The champion stays the same until `set_champion`. Rows of a sealed test sample are left out.

        Parameters
        ----------
        data : path, or a pandas, polars or Arrow table, or a list of them, optional
            Later rows, with the model's columns and the target's.
        slope : bool, default False
            Refit the slope of the log-odds as well as their intercept.
        rate : float, optional
            A long-run bad rate, which becomes the mean PD of `data` or else of the training rows.
        sample : {"training", "validation", "test"}, optional
            One of the project's open samples, in place of `data`.
        since, before : date or str, optional
            Keep the rows of `data` from one date, and up to but not including another.
        move_points : bool, default False
            Keep the scale and move the points. By default only the probabilities move.
        name : str, optional
            The new model's.
        engine, password : str, optional
            Count `data` where it lies, as `monitor` does.
        **reading
            The overrides of `score_file`.

        Examples
        --------
        >>> project.calibrate("2011.csv", slope=True).recalibration  # doctest: +SKIP
        """
        agree_to(engine, password)
        aim = aim_of(self.project, slope, rate, move_points)
        rows: list[Later] | None = None
        if data is None:
            refuse_unused(
                [*reading, *(["engine"] if engine else [])], "there are no later rows to read"
            )
        else:
            rows = [
                as_later(one, engine) if engine or is_location(one) else as_project_rows(one)
                for one in (data if isinstance(data, list | tuple) else [data])
            ]
        source = Source.chosen(rows, None if sample is None else grading.sample_named(sample), aim)
        options = ScoringOptions.given(reading)
        source = replace(source, options=options, since=_date(since), before=_date(before))
        basis = read_basis(self.project, self._rows.dataset, source)
        done = recalibrate(self.project, basis, aim, name)
        warn_of(basis.notes)
        return self._edited("recalibrate", done, reason)

    @property
    def recalibration(self) -> Recalibrated:
        """The open model's last recalibration, with the calibration before and after."""
        return Recalibrated(last_recalibration(self.project))


def _edges(given: Iterable[object]) -> list[float]:
    edges = []
    for edge in given:
        if not (edge is None or isinstance(edge, Real)):
            raise ScoreDeskError(f"An edge must be a score or a PD, not {edge!r}.")
        if edge is not None and not pd.isna(float(edge)):
            edges.append(float(edge))
    return edges


def _date(given: object) -> str:
    return "" if given is None else str(given).removesuffix(" 00:00:00")


def _by_group(table: Table) -> pd.DataFrame:
    frame = as_data_frame(table)
    return frame.rename_axis(str(frame.index.name).lower())
