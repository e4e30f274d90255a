"""Following a model on later rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scoredesk.api.arguments import AnyTable, Location, is_location, refuse_unused, warn_of
from scoredesk.api.connecting import agree_to, naming_the_keyword
from scoredesk.api.later import as_later, as_location
from scoredesk.api.project.scoring import Scoring
from scoredesk.jobs.later_sources import Later as LaterSource
from scoredesk.jobs.later_sources import later_source
from scoredesk.project.monitoring import source_of, to_keep
from scoredesk.project.read_options import ScoringOptions

if TYPE_CHECKING:
    from scoredesk.api.monitored import MonitoringResult

Later = AnyTable | Location


class Monitors(Scoring):
    def monitor(
        self,
        data: Later | Sequence[Later] | Mapping[str, Later] | None = None,
        *,
        by: str | None = None,
        date: str | None = None,
        start: str | None = None,
        limits: Mapping[str, float | tuple[float, float]] | None = None,
        min_known: float | None = None,
        outcome_months: int | None = None,
        model: str | None = None,
        engine: str | None = None,
        password: str | None = None,
        **reading: Any,
    ) -> "MonitoringResult":
        """Set later rows against the training sample, period by period.

        Parameters
        ----------
        data : table or path, a list of them, or a dict of them by name
            By default, the files that the project remembers. They need no outcomes.
        by : "file", "month", "quarter" or "year", optional
            By default several tables are a period each, and one with a date is divided by it.
        date : str, optional
            The column of dates, if it is not the project's.
        start : str, optional
            Rows before this date, such as "2011-07", are left out.
        limits : dict of name -> (watch, breach), optional
            Of `score_psi`, `variable_psi`, `approval`, `blank_or_unseen`, `power`, `calibration`.
        min_known, outcome_months : optional
            A period is mature with this part of the usual share of outcomes, and at this age.
        model : str, optional
            By default the champion. `reading` is as for `score_file`.
        engine : str, optional
            Count the rows where they lie: `"duckdb"` for Parquet or CSV files and folders, or the
            address of a server, with the names of its tables as `data`.
        password : str, optional
            For that server, if it needs one. It is kept in memory alone.

        Examples
        --------
        >>> project.monitor("2011.csv", by="quarter").metrics["gini"]  # doctest: +SKIP
        """
        from scoredesk.api.monitored import MonitoringResult
        from scoredesk.jobs.monitor import monitor

        agree_to(engine, password)
        project = self._for_use(model)
        settings = project.monitoring.changed(by, date, start, limits, min_known, outcome_months)
        project = replace(project, monitoring=settings)
        sources: list[LaterSource] | dict[str, LaterSource]
        if data is None:
            refuse_unused(["engine"] if engine else [], "the project remembers where its files lie")
            sources = list(map(source_of, settings.files))
        elif isinstance(data, Mapping):
            sources = {str(name): as_later(one, engine) for name, one in data.items()}
        else:
            given = data if isinstance(data, list | tuple) else [data]
            sources = [as_later(one, engine) for one in given]
        with naming_the_keyword():
            found = monitor(project, sources, ScoringOptions.given(reading), self._rows.dataset)
        every = sources.values() if isinstance(sources, dict) else sources
        result = MonitoringResult(project, found, tuple(s for s in every if isinstance(s, Path)))
        warn_of(found.notes)
        return result

    def set_monitoring(
        self,
        *,
        files: Sequence[Location] | None = None,
        by: str | None = None,
        date: str | None = None,
        start: str | None = None,
        limits: Mapping[str, float | tuple[float, float]] | None = None,
        min_known: float | None = None,
        outcome_months: int | None = None,
        engine: str | None = None,
        reason: str = "",
    ) -> Self:
        """Keep settings of `monitor` in the project, for the window and the command line too.

        `engine` says where the `files` lie. Its address is kept without any password.
        """
        kept = self.project.monitoring.changed(by, date, start, limits, min_known, outcome_months)
        if files is not None:
            paths: Sequence[Any] = [files] if is_location(files) else files
            sources = (later_source(as_location(one), engine) for one in paths)
            kept = replace(kept, files=tuple(map(to_keep, sources)))
        else:
            refuse_unused(["engine"] if engine else [], "no `files` are given")
        return self._edited("set monitoring", replace(self.project, monitoring=kept), reason)
