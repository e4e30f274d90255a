"""Monitoring on later files: the one call behind the window, the command line and Python."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.engines.addresses import NeedsPassword, NotAgreed
from scoredesk.evaluation.monitoring.calendar import Divided, divide
from scoredesk.evaluation.monitoring.judge import judged
from scoredesk.evaluation.monitoring.measure import measure
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.results import Monitored
from scoredesk.evaluation.monitoring.rows import Asked, LaterRows
from scoredesk.jobs.baselines import own_rows, ready_to_monitor
from scoredesk.jobs.later_sources import Later, reader_of
from scoredesk.project.monitoring import MOST_PERIODS, InEngine, Monitoring
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class LaterFiles:
    """Files as one model reads them. `project` has the baseline that they are set against."""

    project: Project
    files: tuple[LaterRows, ...]


def monitor(
    project: Project,
    sources: Sequence[Later] | Mapping[str, Later],
    options: ReadOptions,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> Monitored:
    """By the project's own settings. Without `dataset`, its data is read only if it is needed."""
    read = read_files(project, sources, options, dataset, progress)
    return monitor_files(read, project.monitoring, progress)


def read_files(
    project: Project,
    sources: Sequence[Later] | Mapping[str, Later],
    options: ReadOptions,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> LaterFiles:
    """A mapping gives each source a name of the caller's.

    What an engine counts is good only for the project's own first date of monitoring.
    """
    if not 0 < len(sources) <= MOST_PERIODS:
        raise ScoreDeskError(f"Give from 1 to {MOST_PERIODS} later files to monitor.")
    named = sources.items() if isinstance(sources, Mapping) else [("", one) for one in sources]
    paths = Counter(_whereabouts(one) for _, one in named if not isinstance(one, pd.DataFrame))
    if twice := [path.name for path, times in paths.items() if times > 1]:
        raise ScoreDeskError(f"{twice[0]} is given twice, so its rows would count twice.")
    own = own_rows(project, dataset, progress)
    ready = ready_to_monitor(project, own, progress)
    files = []
    for at, (name, source) in enumerate(named):

        def share(done: int, total: int, before: int = at) -> None:
            progress(round(100 * (before + done / (total or 1))), 100 * len(sources))

        try:
            reader = reader_of(ready, source, options, own, share, project.monitoring.date)
            rows = reader.read(share, Asked(edges=(project.monitoring.start,)))
        except (AmbiguousFile, NotAgreed, NeedsPassword):  # the window asks its question
            raise
        except ScoreDeskError as error:
            name = name or (f"Table {at + 1}" if isinstance(source, pd.DataFrame) else source.name)
            if len(sources) == 1 or name in str(error):
                raise
            raise ScoreDeskError(f"{name}: {error}") from error
        unnamed = isinstance(source, pd.DataFrame) and len(sources) > 1
        files.append(replace(rows, name=name or (f"Table {at + 1}" if unnamed else rows.name)))
    return LaterFiles(ready, tuple(files))


def _whereabouts(source: Path | InEngine) -> Path | InEngine:
    if isinstance(source, Path):
        return source.resolve()
    return source if source.path is None else Path(source.path).resolve()


def monitor_files(
    read: LaterFiles, settings: Monitoring, progress: Progress = no_progress
) -> Monitored:
    files = read.files
    if any(one.outcome.counts is not None for one in files):
        files = tuple(map(Reference(read.project).as_counted, files))
    divided = divide(files, settings)
    found = measure(read.project, divided, settings, progress)
    names = tuple(one.name for one in read.files)
    found = replace(found, sources=names, notes=(*notes_of(read.files), *found.notes))
    return judged(replace(found, last_judged=_last_judged(found, divided)), settings.limits)


def _last_judged(found: Monitored, divided: Divided) -> int | None:
    counts = np.array([one.mature or not found.whole.mature for one in found.periods])
    sources = divided.source[counts[divided.period] & divided.rows.outcome.usable]
    return int(sources.max()) if len(sources) else None


def notes_of(files: Sequence[LaterRows]) -> list[str]:
    """What is true of every file is said once."""
    common = [note for note in files[0].notes if all(note in one.notes for one in files)]
    own = (f"{one.name}: {note}" for one in files for note in one.notes if note not in common)
    return [*common, *own]
