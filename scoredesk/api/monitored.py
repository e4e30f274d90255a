"""What `sd.Project.monitor` returns."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from scoredesk.api.arguments import Location, as_path
from scoredesk.evaluation.monitoring.results import Monitored, Period
from scoredesk.jobs.monitor_report import write_monitoring_report
from scoredesk.project.state import Project
from scoredesk.report.monitoring import records, wording

_ALARM = ["period", "status", "measure", "variable", "value", "reference", "p_value", "finding"]


@dataclass(frozen=True, eq=False, repr=False)
class MonitoringResult:
    """A model on later rows, against its training sample.

    Attributes
    ----------
    metrics : dict
        Of all the periods together: `rows`, `mean_score`, `psi` and, with a cut-off,
        `approval_rate`. With outcomes, also `gini` and `ks` with their `_low` and `_high`,
        `actual`, `expected`, `actual_to_expected` and its `p_value`. An amount has `r2` and `rmse`
        in place of Gini and KS, and classes have `accuracy`.
    training : dict
        The same figures of the training sample.
    status : "ok", "watch" or "breach"
    alarms, periods, variables, bands, grades, bins : DataFrame
        The last four have a row for each period and each variable, band, grade or bin.
    """

    _project: Project
    _found: Monitored
    _sources: tuple[Path, ...]

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        return records.metrics_of(self._found, self._found.whole)

    @cached_property
    def training(self) -> dict[str, float | None]:
        return records.metrics_of(self._found, None)

    @property
    def status(self) -> str:
        return self._found.level.name.lower()

    @property
    def notes(self) -> list[str]:
        return wording.notes_of(self._found)

    @property
    def alarms(self) -> pd.DataFrame:
        found = self._found
        return pd.DataFrame([records.alarm_record(found, a) for a in found.alarms], columns=_ALARM)

    @property
    def periods(self) -> pd.DataFrame:
        rows = [records.period_record(self._found, one) for one in self._found.periods]
        return pd.DataFrame(rows).set_index("period")

    @property
    def variables(self) -> pd.DataFrame:
        return self._by_period(records.variable_records)

    @property
    def bands(self) -> pd.DataFrame:
        return self._by_period(records.band_records)

    @property
    def grades(self) -> pd.DataFrame:
        return self._by_period(partial(records.band_records, grades=True))

    @property
    def bins(self) -> pd.DataFrame:
        return self._by_period(records.bin_records)

    def export(self, output: Location) -> None:
        """Write the report, as `.html` or `.xlsx`."""
        write_monitoring_report(self._project, self._found, as_path(output), self._sources)

    def _by_period(self, rows: Callable[[Monitored, Period], list[records.Record]]) -> pd.DataFrame:
        found = self._found
        return pd.DataFrame({"period": p.label} | r for p in found.periods for r in rows(found, p))

    def __repr__(self) -> str:
        return f"<{wording.verdict(self._found)}: {wording.scope(self._found)}>"

    def _repr_html_(self) -> str:
        found = [f"{one.subject}, {one.text}" for one in wording.findings(self._found)]
        items = "".join(f"<li>{html.escape(text)}</li>" for text in found)
        title = html.escape(repr(self)[1:-1])
        return f"<p><b>{title}</b></p><ul>{items}</ul>\n{self.periods.to_html(border=0)}"
