"""A project that holds its rows, as `edit` returns it."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.api.binning import _kind, _names
from scoredesk.api.saved import Location, SavedProject, warn_of
from scoredesk.binning.variables import bin_pending
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.codes import as_codes
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.outcome import WeightKind
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.data.set_up import choose_target, new_project, with_text_names
from scoredesk.data.unmatched_codes import unmatched_notices
from scoredesk.exports.formats import Request
from scoredesk.io.project_file import check_project_name
from scoredesk.io.sources import describe_frame, with_data_beside
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.state import Role

if TYPE_CHECKING:
    from scoredesk.jobs.export import Exported

NO_FILE = Path()


@dataclass(frozen=True, eq=False, repr=False)
class EditedProject(SavedProject):
    """It fits, scores and exports like a `SavedProject`. Until it has one, `path` is empty."""

    dataset: Dataset

    @property
    def bins(self) -> dict[str, BinnedVariable]:
        """Column name -> its bins, counted on the training rows."""
        project = self.project
        if project.target is None:
            return {}
        if project.pending:
            project = bin_pending(project, self.dataset, installed())
        classes = self.dataset.assignment(project).outcome.classes
        return {
            name: BinnedVariable(name, binning, classes)
            for name in project.ranked(project.predictors)
            if (binning := project.variables[name].current)
        }

    @property
    def table(self) -> pd.DataFrame:
        """A row for each variable, the strongest first: bins, strength, hand_edited, included."""
        target = self.project.target
        strength = STRENGTH_NAMES[target.kind].lower().replace(" ", "_") if target else "strength"
        rows = {
            name: (
                len(one.binning.occupied),
                one.strength,
                one.binning.hand_edited,
                self.project.variables[name].included,
            )
            for name, one in self.bins.items()
        }
        columns = ["bins", strength, "hand_edited", "included"]
        return pd.DataFrame(list(rows.values()), list(rows), columns)

    def save(self, path: Location | None = None) -> None:
        """Write the project and, if its rows have no file, those as Parquet beside it."""
        chosen = self.path if path is None else Path(path).expanduser()
        if chosen == NO_FILE:
            raise ScoreDeskError("This project has no file yet: give `save` a path.")
        check_project_name(chosen)
        project = self.project
        if project.data.path is None:
            project = with_data_beside(project, self.dataset.frame, chosen)
        self._write(project, path)

    def _export(self, request: Request, path: Path) -> "Exported":
        from scoredesk.jobs.export import export

        return export(self.project, self.dataset, request, path)

    def _dataset(self) -> Dataset:
        return self.dataset

    def __repr__(self) -> str:
        return self.table.to_string()

    def _repr_html_(self) -> str:
        return self.table.to_html()


def with_rows(saved: SavedProject) -> EditedProject:
    return EditedProject(saved.path, saved.project, saved._dataset(), file=saved.file)


def on_frame(
    frame: pd.DataFrame,
    target: Hashable | None,
    event: Any,
    kind: str | None,
    weights: Hashable | None,
    special: Any,
    weight_kind: str | None = None,
    group: Hashable | None = None,
) -> EditedProject:
    """A new project, with the default samples and no bins yet."""
    if not isinstance(frame, pd.DataFrame):
        raise ScoreDeskError(f"Expected a DataFrame or a project, not a {type(frame).__name__}.")
    if frame.empty:
        raise ScoreDeskError("The DataFrame is empty.")
    table = with_text_names(frame).reset_index(drop=True)
    project = new_project(table, describe_frame(table))
    for keyword, column, role in (("weights", weights, Role.WEIGHT), ("group", group, Role.GROUP)):
        if column is None:
            continue
        if not isinstance(column, Hashable):
            raise ScoreDeskError(f"Give `{keyword}` as the name of a column.")
        if str(column) in (project.weight, None if target is None else str(target)):
            raise ScoreDeskError(f"{column!r} has another role, so it cannot also be the {role}.")
        project = settings.set_role(project, str(column), role)
    if weight_kind is not None:
        project = settings.set_weight_kind(project, WeightKind(weight_kind))
    if target is not None:
        name = str(target)
        if name not in table.columns:
            raise not_found("column", name, table.columns)
        chosen = choose_target(name, table[name], _kind(kind), _names(event))
        project = settings.set_target(project, chosen)
    elif event is not None or kind is not None:
        raise ScoreDeskError("`event` and `kind` need a `target`.")
    project = settings.set_special(project, as_codes(special))
    dataset = Dataset(table)
    warn_of(unmatched_notices(project, dataset))
    return EditedProject(NO_FILE, with_draw(project, dataset), dataset)
