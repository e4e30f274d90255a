"""Reading the later files and measuring them, in the background."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.engines.addresses import NeedsPassword, NotAgreed
from scoredesk.evaluation.monitoring.results import Monitored
from scoredesk.gui.computed import Computed
from scoredesk.gui.session import Session
from scoredesk.jobs.monitor import LaterFiles, monitor_files, read_files
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.monitoring import InEngine, Monitoring, source_of
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress


class Work:
    """A change of the limits, periods, cut-off or grades does not read the files again.

    `doubt` is a question that the files raise, whose answer goes into `options`, or a
    database's wish for the analyst's leave or password.
    """

    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session = session
        self.options, self.doubt = ReadOptions(), list[ScoreDeskError]()
        self._read = Computed[LaterFiles](session.tasks, "read later", changed, "Reading")
        self._found = Computed[Monitored](session.tasks, "monitor", changed, "Monitoring")

    @property
    def problem(self) -> str:
        return self._read.problem or self._found.problem

    @property
    def last(self) -> Monitored | None:
        """What to keep showing while the same files are measured again."""
        return self._found.last

    def to_recalibrate_on(self) -> list[Path | InEngine]:
        """Up to the last file with mature outcomes. That alone, if an engine counts any of them."""
        found = self._found.value
        if found is None or found.last_judged is None:
            return []
        paths = _paths(found.settings)[: found.last_judged + 1]
        return paths[-1:] if any(isinstance(one, InEngine) for one in paths) else paths

    def read_again(self) -> None:
        self._read.drop()

    def result(self, project: Project) -> Monitored | None:
        """None while it is sought, or if there is a `problem`."""
        session, settings, options = self._session, project.monitoring, self.options
        dataset = session.dataset if session.has_data else None
        doubt = self.doubt

        def read(progress: Progress) -> LaterFiles:
            try:
                return read_files(project, _paths(settings), options, dataset, progress)
            except (AmbiguousFile, NotAgreed, NeedsPassword) as error:
                doubt.append(error)
                raise

        model = project.model_name, project.model, project.scaling, fit_inputs_of(project)
        # An engine counts by month, and on either side of the first date.
        start = any(isinstance(one, InEngine) for one in settings.files) and settings.start
        inputs = (
            settings.files,
            settings.date,
            start,
            options,
            model,
            project.is_sealed(Sample.TEST),
        )
        if (inputs, dataset is None) != self._read.inputs:
            doubt = self.doubt = []
            self._found.drop()
        files = self._read.want((inputs, dataset is None), read)
        if files is None:
            return None
        used = replace(files.project, policy=project.policy, grades=project.grades)
        return self._found.want(
            (files, settings, project.policy.cutoff, project.grades),
            lambda progress: monitor_files(replace(files, project=used), settings, progress),
        )


def _paths(settings: Monitoring) -> list[Path | InEngine]:
    return list(map(source_of, settings.files))
