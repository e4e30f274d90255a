"""Following a model on later rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from scoredesk.api.arguments import AnyTable, Location, as_frame, as_path, is_location, warn_of
from scoredesk.api.project.scoring import Scoring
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

        Examples
        --------
        >>> project.monitor("2011.csv", by="quarter").metrics["gini"]  # doctest: +SKIP
        """
        from scoredesk.api.monitored import MonitoringResult
        from scoredesk.jobs.monitor import monitor

        project = self._for_use(model)
        settings = project.monitoring.changed(by, date, start, limits, min_known, outcome_months)
        project, given = (
            replace(project, monitoring=settings),
            settings.files if data is None else data,
        )
        sources: list[Path | pd.DataFrame] | dict[str, Path | pd.DataFrame]
        if isinstance(given, Mapping):
            sources = {str(name): _source(one) for name, one in given.items()}
        else:
            sources = list(map(_source, given if isinstance(given, list | tuple) else [given]))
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
        reason: str = "",
    ) -> Self:
        """Keep settings of `monitor` in the project, for the window and the command line too."""
        kept = self.project.monitoring.changed(by, date, start, limits, min_known, outcome_months)
        if files is not None:
            paths: Sequence[Any] = [files] if is_location(files) else files
            kept = replace(kept, files=tuple(str(as_path(one).resolve()) for one in paths))
        return self._edited("set monitoring", replace(self.project, monitoring=kept), reason)


def _source(given: Any) -> Path | pd.DataFrame:
    return as_path(given) if is_location(given) else as_frame(given)
