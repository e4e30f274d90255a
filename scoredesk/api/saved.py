"""A saved project, from Python."""

import os
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from scoredesk.binning.variables import bin_pending
from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.exports.formats import Request, typed_request
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.project_file import ProjectFile
from scoredesk.io.sources import project_frame
from scoredesk.jobs.score import ScoredFile, file_stability, score_file
from scoredesk.model import tables as model_tables
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.model.diagnostics import diagnose_model, stability_against
from scoredesk.model.fit import fit_model
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.plugin_host.registry import installed
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model, out_of_date
from scoredesk.project.read_options import ScoringOptions
from scoredesk.project.state import Project

if TYPE_CHECKING:
    from scoredesk.jobs.export import Exported

Location = str | os.PathLike[str]


def open_project(path: Location) -> "SavedProject":
    """Open a `.scoredesk` file. Scoring and exporting the card work without its data.

    Examples
    --------
    >>> import scoredesk as sd
    >>> project = sd.open_project("loans.scoredesk").fit(pdo=40)  # doctest: +SKIP
    >>> project.score(sd.read_table("applicants.csv"), reasons=3)  # doctest: +SKIP
    """
    file = ProjectFile(Path(path).expanduser())
    return SavedProject(file.path, file.load(), file=file)


@dataclass(frozen=True, repr=False)
class SavedProject:
    """A project and the file that it came from. `fit` returns a new one; only `save` writes."""

    path: Path
    project: Project
    file: ProjectFile | None = field(default=None, kw_only=True, compare=False)

    @property
    def out_of_date(self) -> str:
        """Why the model must be fitted again; empty if it need not."""
        return out_of_date(self.project)

    def fit(self, **choices: Any) -> "SavedProject":
        """Select variables and fit the model. Its notices come as warnings.

        The keywords are the flags of `scoredesk fit`: `force_in`, `force_out` and `automatic`
        (lists of names), `min_strength`, `max_chance`, `max_missing`, `max_psi`, `max_correlation`,
        `entry`, `stay`, `max_variables`, `allow_separation`, `base_points`, `base_odds`, `pdo`,
        `decimals`, `population_rate`, `cutoff`, `gain` and `loss`. A cut-off moves with the scale,
        unless a new one is given.
        """
        project, dataset = with_choices(self.project, **choices), self._dataset()
        if project.pending:
            project = bin_pending(project, dataset, installed())
        project = fit_model(project, dataset)
        warn_of(current_model(project).notices)
        return replace(self, project=project)

    def save(self, path: Location | None = None) -> None:
        """Without a path, it refuses to overwrite what another program has saved meanwhile."""
        self._write(self.project, path)

    def _write(self, project: Project, path: Location | None) -> None:
        chosen = self.path if path is None else Path(path).expanduser()
        file = self.file if self.file and self.file.path == chosen else ProjectFile(chosen)
        file.save(project, overwrite=path is not None or file is not self.file)

    @property
    def selection(self) -> pd.DataFrame:
        """A row for each predictor: status, reason, strength, missing, psi, leak."""
        return model_tables.selection(current_model(self.project))

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for the intercept and each variable: coefficient, std_error, p_value, vif."""
        return model_tables.coefficients(current_model(self.project))

    @property
    def card(self) -> pd.DataFrame:
        """A row for each bin: variable, bin, count, event_rate, woe, points."""
        return model_tables.card(current_card(self.project))

    def bands(self) -> pd.DataFrame:
        """A row for each score band of each open sample: rows, share, bad and predicted rate."""
        current_card(self.project)
        return model_tables.bands(diagnose_model(self.project, self._dataset()))

    def cutoffs(self) -> pd.DataFrame:
        """A row for each score of each open sample: what approving from there up would bring.

        Every figure is of the rows with a known outcome.
        """
        current_card(self.project)
        review = diagnose_model(self.project, self._dataset())
        if whom := review.whom_counted(review.cutoff(self.project.policy)):
            warn_of((whom,))
        return model_tables.cutoffs(review, self.project.policy)

    def score(
        self,
        frame: pd.DataFrame,
        *,
        points: bool = False,
        reasons: int = 0,
        decision: bool = False,
        **reading: Any,
    ) -> pd.DataFrame:
        """Score rows that have the model's columns. Unseen values and new blanks are warned of.

        Returns, on `frame`'s index, `score` and `probability`, then on request `decision`,
        `points_<variable>` and `reason_1`... For another kind of target it returns `prediction`,
        and `probability_<class>` for each class.

        Cells are read as they were in training. Where the frame differs, `reading` takes `decimal`,
        `percent_columns` and `face_value_columns`.
        """
        scorer = Scorer(self.project, ScoreColumns(points, reasons, decision))
        conformed, repairs = self._conformed(frame, reading)
        columns = scorer.columns(conformed)
        warn_of((*repairs, *scorer.notices))
        return pd.DataFrame(columns, index=frame.index, copy=False)

    def score_file(
        self,
        data: Location,
        output: Location,
        *,
        points: bool = False,
        reasons: int = 0,
        decision: bool = False,
        **reading: Any,
    ) -> ScoredFile:
        """As `scoredesk score`. `reading` takes the overrides of `read_table` and of `score`."""
        paths = Path(data).expanduser(), Path(output).expanduser()
        extras = ScoreColumns(points, reasons, decision)
        return score_file(self.project, *paths, extras, ScoringOptions.given(reading))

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
    ) -> "Exported":
        """As `scoredesk export`. The result's `checked` says what was run; notices are warnings."""
        path = Path(output).expanduser()
        request = typed_request(
            path,
            format,
            dialect,
            table,
            bins_only,
            clean_numbers=clean_numbers,
            name_case=name_case,
        )
        done = self._export(request, path)
        warn_of(done.notices)
        return done

    def stability(
        self, data: pd.DataFrame | Location | None = None, **reading: Any
    ) -> pd.DataFrame:
        """The PSI of the score and each variable: in a frame or file, or in each open sample."""
        project, dataset = self.project, self._dataset()
        if data is None:
            found = list(diagnose_model(project, dataset).stability.values())
        elif isinstance(data, pd.DataFrame):
            rows, _ = self._conformed(data, reading, weighted=True)
            found = [stability_against(project, dataset, "New rows", [rows])]
        else:
            options = ScoringOptions.given(reading)
            found = [file_stability(project, dataset, Path(data).expanduser(), options)]
        return model_tables.stability(found)

    def _export(self, request: Request, path: Path) -> "Exported":
        from scoredesk.jobs.export import export_saved  # only here are its libraries needed

        return export_saved(self.project, self.path, request, path)

    def _conformed(
        self, frame: pd.DataFrame, reading: dict[str, Any], *, weighted: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        if not isinstance(frame, pd.DataFrame):
            raise ScoreDeskError(f"Expected a DataFrame, not a {type(frame).__name__}.")
        model, named = current_model(self.project), frame.rename(columns=str)
        check_columns(model.names, list(named.columns))
        weight = self.project.weight
        extra = (weight,) if weighted and weight is not None and weight in named else ()
        schema_reader = SchemaReader(self.project, ScoringOptions.given(reading), extra)
        conformed = schema_reader.from_frame(named)
        schema_reader.check()
        return conformed, schema_reader.notices

    def _dataset(self) -> Dataset:
        return Dataset(project_frame(self.project))

    def __repr__(self) -> str:
        model = self.project.model
        state = "no model" if model is None else f"a model of {len(model.terms)} variables"
        return f"<{self.path.name}: {state}{', out of date' if self.out_of_date else ''}>"


def warn_of(notices: tuple[str, ...]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
