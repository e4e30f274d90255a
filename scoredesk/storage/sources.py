"""Tying a project to its data file."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.project import DataSource, Project
from scoredesk.core.read_options import ReadOptions
from scoredesk.core.values import as_values, holds_numbers
from scoredesk.storage.tables import Table, load_table


def open_source(path: Path, options: ReadOptions) -> tuple[Table, DataSource]:
    """Read a data file, and describe it for a project."""
    table = load_table(path, options)
    frame = table.frame
    return table, DataSource(str(path.resolve()), fingerprint(frame), len(frame), table.options)


def project_frame(project: Project) -> pd.DataFrame:
    """A project's data, which must be as it was when the project was saved."""
    if project.data.path is None:
        raise ScoreDeskError("This project has no data file.")
    table, source = open_source(Path(project.data.path), project.data.options)
    if source.fingerprint != project.data.fingerprint:
        raise ScoreDeskError(
            f"{project.data.path} has changed since the project was saved. "
            "Open the project in the window to recount its bins."
        )
    return table.frame


def fingerprint(frame: pd.DataFrame) -> str:
    """A digest of the names and values, the same however the file was saved."""
    digest = hashlib.sha256()
    for name, column in frame.items():
        values = as_values(column, numeric=holds_numbers(column))
        digest.update("\0".join((str(name), *(values.levels or ()))).encode(errors="replace"))
        # One NaN and one zero, whichever bit patterns the reader gave.
        digest.update(np.where(np.isnan(values.numbers), np.nan, values.numbers + 0.0).data)
    return f"sha256:{digest.hexdigest()}"
