"""Putting a project to use: scoring, tables of WoE and of bins, stability, and exports."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_frame,
    as_path,
    column_names,
    is_location,
    refuse_unused,
    several,
    warn_of,
)
from scoredesk.api.connecting import agree_to
from scoredesk.api.later import as_later
from scoredesk.api.project.base import ProjectBase
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.formats import Extras, typed_request
from scoredesk.jobs.score import ScoredFile, score_file
from scoredesk.jobs.score_frame import label_table, score_frame, woe_table
from scoredesk.jobs.stability import stability_of
from scoredesk.model import tables as model_tables
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.scoring import ScoreColumns
from scoredesk.project import state
from scoredesk.project.candidates import champion_notices, for_use
from scoredesk.project.document import SignOff
from scoredesk.project.read_options import ScoringOptions

if TYPE_CHECKING:
    from scoredesk.jobs.export import Exported

_FOR_TABLES = ("decimal", "day_first", "percent_columns", "face_value_columns")


class Scoring(ProjectBase):
    """A table of rows may be of pandas, polars or Arrow. The result is always a DataFrame."""

    def score(
        self,
        frame: AnyTable,
        *,
        points: bool = False,
        reasons: int = 0,
        decision: bool = False,
        bins: bool = False,
        grade: bool = False,
        model: str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Score rows that have the model's columns. Unseen values and new blanks are warned of.

        Returns, on `frame`'s index, `score` and `probability`, then on request `grade`, `decision`,
        `points_<variable>` and `reason_1`... For another kind of target it returns `prediction`,
        and `probability_<class>` for each class. `bins` adds `bin_<variable>`, its name or label.

        Cells are read as they were in training. Where the frame differs, `reading` takes `decimal`,
        `percent_columns` and `face_value_columns`. The champion scores, or the `model` named.
        """
        extras, project = ScoreColumns(points, reasons, decision, bins, grade), self._for_use(model)
        scores, notices = score_frame(project, as_frame(frame), extras, _for_table(reading))
        warn_of(notices)
        return scores

    def score_file(
        self,
        data: Location,
        output: Location,
        *,
        points: bool = False,
        reasons: int = 0,
        decision: bool = False,
        bins: bool = False,
        grade: bool = False,
        model: str | None = None,
        **reading: Any,
    ) -> ScoredFile:
        """As `scoredesk score`. `reading` takes the overrides of `read_table` and of `score`."""
        extras, options = (
            ScoreColumns(points, reasons, decision, bins, grade),
            ScoringOptions.given(reading),
        )
        return score_file(self._for_use(model), as_path(data), as_path(output), extras, options)

    def score_table(
        self,
        table: Location,
        output: Location | None = None,
        *,
        engine: str,
        into: str | None = None,
        replace: bool = False,
        password: str | None = None,
        points: bool = False,
        reasons: int = 0,
        decision: bool = False,
        bins: bool = False,
        grade: bool = False,
        model: str | None = None,
        **reading: Any,
    ) -> ScoredFile:
        """As `scoredesk score --engine`: score a table where it lies, with the columns of `score`.

        Parameters
        ----------
        table : str
            Such as `"risk.applicants"` or, for Spark and DuckDB, a folder.
        output : path, optional
            A `.csv`, `.tsv` or `.parquet` file, to which the rows are streamed.
        into : str, optional
            Or a new table of the database, which makes it without moving any rows.
        replace : bool, default False
            Replace a table of that name, unless it is the one scored or the project's own.

        Examples
        --------
        >>> project.score_table("risk.new", engine=address, into="risk.scored")  # doctest: +SKIP
        """
        from scoredesk.jobs.score_table import Destination, score_table

        agree_to(engine, password)
        where = Destination(None if output is None else as_path(output), into, replace)
        scored = score_table(
            self._for_use(model),
            str(table),
            engine,
            where,
            ScoreColumns(points, reasons, decision, bins, grade),
            ScoringOptions.given(reading),
            self._rows.dataset,
        )
        warn_of(scored.notices)
        return scored

    def woe(
        self, frame: AnyTable, names: str | Iterable[str] | None = None, **reading: Any
    ) -> pd.DataFrame:
        """A table with each cell replaced by the WoE of its bin. It needs no model.

        Parameters
        ----------
        frame : table of n rows
            Its cells are read as `score` reads them, with the same `reading`.
        names : str or list of str, optional
            By default, every binned predictor that is not forced out.

        Returns
        -------
        DataFrame of shape (n, len(names)), on `frame`'s index
            A value whose bin had no training rows gets 0, and is warned of.
        """
        chosen, options = self._encoded(names), _for_table(reading)
        table, notices = woe_table(self._binned, as_frame(frame), chosen, options)
        warn_of(notices)
        return table

    def bin_labels(
        self, frame: AnyTable, names: str | Iterable[str] | None = None, **reading: Any
    ) -> pd.DataFrame:
        """As `woe`, with the label of each cell's bin, such as `[25, 40)`, as a Categorical."""
        chosen, options = self._encoded(names), _for_table(reading)
        table, notices = label_table(self._binned, as_frame(frame), chosen, options)
        warn_of(notices)
        return table

    def stability(
        self,
        data: AnyTable | Location | None = None,
        *,
        model: str | None = None,
        engine: str | None = None,
        password: str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """The PSI of the score and each variable: in a table or file, or in each open sample.

        `engine` and `password` are as for `monitor`.
        """
        agree_to(engine, password)
        project, dataset = self._for_use(model), self._rows.dataset
        if data is None:
            refuse_unused(
                [*reading, *(["engine"] if engine else [])], "there is no new data to read"
            )
            found = list(diagnose_model(project, self._dataset).stability.values())
            if not found:
                warn_of(["No held-out sample is open to set against training: give new `data`."])
        elif engine is not None or is_location(data):
            found = [
                stability_of(
                    project, as_later(data, engine), ScoringOptions.given(reading), dataset
                )
            ]
        else:
            found = [stability_of(project, as_frame(data), _for_table(reading), dataset)]
        warn_of(note for one in found for note in one.notes)
        return model_tables.stability(found)

    def set_document(
        self,
        *,
        title: str | None = None,
        author: str | None = None,
        version: str | None = None,
        purpose: str | None = None,
        sign_offs: Iterable[str | Iterable[str]] | None = None,
        ratings: bool | None = None,
    ) -> Self:
        """Set what the reports say of themselves. What is not given stays as it is.

        Parameters
        ----------
        sign_offs : list of (role, name, date), optional
            Only the role is needed: the rest can be filled in on paper.
        ratings : bool, optional
            False leaves out the customary scales' words for the Gini, KS and AUC.

        Examples
        --------
        >>> project.set_document(title="Auto loans", sign_offs=["Validator"])  # doctest: +SKIP
        """
        given: dict[str, Any] = {"title": title, "author": author, "version": version}
        given |= {"purpose": purpose, "ratings": ratings}
        if sign_offs is not None:
            given["sign_offs"] = tuple(map(_sign_off, several(sign_offs)))
        changes = {name: value for name, value in given.items() if value is not None}
        project = replace(self.project, document=replace(self.project.document, **changes))
        return self._edited("describe report", project, "")

    def export(
        self,
        output: Location,
        *,
        format: str | None = None,
        dialect: str | None = None,
        table: str | None = None,
        bins_only: bool = False,
        clean_numbers: bool = False,
        name_case: str | None = None,
        probability: bool = False,
        grade: bool = False,
        decision: bool = False,
        points: bool = False,
        reasons: int = 0,
        model: str | None = None,
    ) -> "Exported":
        """As `scoredesk export`. The result's `checked` says what was run; notices are warnings.

        `probability`, `grade`, `decision`, `points` and `reasons` add columns to a query in SQL.
        """
        from scoredesk.jobs.export import export_saved  # only here are its libraries needed

        path = as_path(output)
        request = typed_request(
            path,
            format,
            dialect,
            table,
            bins_only,
            clean_numbers=clean_numbers,
            name_case=name_case,
            extras=Extras(probability, grade, decision, points, reasons),
            place=self.project.data.engine,
        )
        project = self._for_use(model)
        done = export_saved(project, self.path, request, path, read=lambda _: self._dataset)
        warn_of(done.notices)
        return done

    def _for_use(self, model: str | None) -> state.Project:
        warn_of(champion_notices(self.project, model))
        return for_use(self._on_record, model)

    def _encoded(self, names: str | Iterable[str] | None) -> list[str]:
        if names is not None:
            return column_names(names)
        project = self._binned
        if project.target is None:
            raise ScoreDeskError("There are no bins yet: choose a target first.")
        variables = project.variables
        return [n for n in project.predictors if variables[n].included and variables[n].current]


def _sign_off(given: str | Iterable[str]) -> SignOff:
    parts = several(given)
    if not 1 <= len(parts) <= 3:
        raise ScoreDeskError(f"A sign-off is a role, and then any name and date, not {given!r}.")
    return SignOff(*parts)


def _for_table(reading: dict[str, Any]) -> ScoringOptions:
    options = ScoringOptions.given(reading)
    refuse_unused((name for name in reading if name not in _FOR_TABLES), "this is not a file")
    return options
