"""Monitoring's figures as plain values, by their keys: for JSON and for DataFrames."""

from typing import Any

from scoredesk.evaluation.monitoring.results import Check, Monitored, Period
from scoredesk.report.monitoring import tables, wording
from scoredesk.report.monitoring.figures import (
    POWERS,
    bound_lines,
    outcome_lines,
    stability_lines,
    variable_lines,
)
from scoredesk.sdk import Metric, Table

Record = dict[str, Any]


def metrics_of(found: Monitored, period: Period | None) -> dict[str, float | None]:
    """None stands for the training sample, which has only some of the figures."""
    lines = [*stability_lines(found), *outcome_lines(found)]
    lines += [
        end for one in lines if one.figure.key in POWERS for end in bound_lines(one.figure.key)
    ]
    if period is None:
        return {one.figure.key: one.training for one in lines if one.training is not None}
    metrics = {one.figure.key: one.value(period) for one in lines}
    if period.by_band is not None:
        metrics["p_value"] = float(period.by_band.whole.p_value[0])
    return metrics


def period_record(found: Monitored, period: Period) -> Record:
    status = found.level_of(period).name.lower()
    own = {"period": period.label, "status": status, "mature": period.mature}
    return own | metrics_of(found, period)


def variable_records(found: Monitored, period: Period) -> list[Record]:
    def record(at: int) -> Record:
        lines = variable_lines(found, at)
        status = max(line.level(found, period) for line in lines).name.lower()
        own = {"variable": lines[0].variable, "status": status}
        return own | {line.figure.key: line.value(period) for line in lines}

    return [record(at) for at in range(len(period.variables))]


def band_records(found: Monitored, period: Period, *, grades: bool = False) -> list[Record]:
    shift, outturn = (period.grades, period.by_grade) if grades else (period.score, period.by_band)
    key = "grade" if grades else "band"
    return [] if shift is None else _rows(tables.whole_table(found, "", key, shift, outturn))


def bin_records(found: Monitored, period: Period) -> list[Record]:
    return [
        {"variable": one.name} | row
        for one in period.variables
        for row in _rows(tables.whole_table(found, "", "bin", one.shift, one.outturn, one))
    ]


def alarm_record(found: Monitored, check: Check) -> Record:
    return {
        "period": check.period,
        "status": check.level.name.lower(),
        "measure": check.measure.value,
        "variable": check.variable or None,
        "value": check.value,
        "reference": check.reference,
        "p_value": check.p_value,
        "finding": f"{wording.subject_of(found, check)}: {wording.describe(found, check)}",
    }


def whole_record(found: Monitored) -> Record:
    def detail(period: Period) -> Record:
        return {
            "variables": variable_records(found, period),
            "bands": band_records(found, period),
            "grades": band_records(found, period, grades=True),
        }

    return {
        "model": found.model,
        "status": found.level.name.lower(),
        "by": found.by.value,
        "metrics": metrics_of(found, found.whole),
        "training": metrics_of(found, None),
        "alarms": [alarm_record(found, one) for one in found.alarms],
        "periods": [period_record(found, one) | detail(one) for one in found.periods],
        **detail(found.whole),
        "bins": bin_records(found, found.whole),
        "limits": {name: vars(one) for name, one in vars(found.settings.limits).items()},
        "notes": wording.notes_of(found),
    }


def _rows(table: Table) -> list[Record]:
    return [
        {table.header[0]: label} | {c.key: c.value for c in cells if isinstance(c, Metric)}
        for label, *cells in table.rows
    ]
