"""Trying an export on the data file's own cells, which it gets without the reader's cleaning."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from scoredesk.api.files import conformer_for
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.freshness import current_model
from scoredesk.core.project import Project
from scoredesk.core.scorecard import Scorecard
from scoredesk.exports.checks import describe_misread, misread
from scoredesk.exports.rules import Runner
from scoredesk.storage.batches import Batches, open_batches
from scoredesk.storage.tables.cells import Arrow
from scoredesk.storage.tables.statistical import READERS
from scoredesk.workflow.parallel import Progress

# A batch's columns by name, as the file holds them and as the reader is handed them.
_Cells = dict[str, tuple[Arrow, Arrow]]


def misread_columns(
    project: Project, card: Scorecard, own: pd.DataFrame, run: Runner, progress: Progress
) -> Iterator[str]:
    """A warning for each column that would go wrong. Examples come from the rows `own` alone."""
    if project.data.path is None:
        return
    path = Path(project.data.path)
    conformer = conformer_for(current_model(project), project.data.options)
    wrong: dict[str, dict[Any, Any]] = {}
    try:
        batches = open_batches(path, project.data.options)
        headers = dict(zip(batches.names, batches.headers, strict=True))
        if not headers.keys() >= {*card.names}:
            raise ScoreDeskError("Its columns have changed.")
        for cells in _cells(path, batches, progress):
            for name in (name for name in card.names if name not in wrong):
                held, read = cells[name]
                distinct = held.unique()
                read = distinct if read is held else read.take(pc.index_in(distinct, held))
                written, meant = distinct.to_pylist(), conformer.from_cells({name: read})[name]
                if len(places := np.flatnonzero(misread(run, card, name, written, meant))):
                    wrong[name] = {written[at]: meant.iloc[at] for at in places}
    except ScoreDeskError as error:
        yield f"The values as the data file holds them could not be tried. {error}"
        return
    for name in card.names:
        if headers[name] != name:
            yield f"{name!r} is headed {headers[name]!r} in the data file: rename it first."
        if name in wrong:
            yield describe_misread(name, wrong[name], set(own[name].dropna().unique()))
        # Such as the number that stands for SAS's special missing value .A.
        for notice in batches.notices:
            if notice.startswith(f"{name!r}:"):
                yield f"{notice} Give it so to the export."


def _cells(path: Path, batches: Batches, progress: Progress) -> Iterator[_Cells]:
    # SPSS and Stata files hold codes, for which the reader may have put their labels.
    coded = None
    if READERS.keys() & map(str.lower, path.suffixes):
        coded = open_batches(path, replace(batches.options, value_labels=False)).parts
    for read, share in batches.parts:
        progress(round(100 * share), 100)
        held = read if coded is None else next(coded)[0]
        yield dict(zip(batches.names, zip(held, read, strict=True), strict=True))
