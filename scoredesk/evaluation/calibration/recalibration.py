"""A recalibration's record in words, tables and a chart."""

from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.decimals import write_number
from scoredesk.core.model_settings import Scaling
from scoredesk.evaluation.calibration import figures
from scoredesk.evaluation.calibration.figures import cell, rates_chart, without_gaps, write_rate
from scoredesk.project.recalibration import Adjust, Recalibration
from scoredesk.sdk import Chart, Figure, Mark, Table

_BY_BAND = {
    "rows": figures.ROWS,
    "share": figures.SHARE,
    "observed": figures.OBSERVED,
    "before": replace(figures.MEAN_PD, key="pd_before", title="PD before"),
    "after": replace(figures.MEAN_PD, key="pd_after", title="PD after"),
    "p_before": replace(figures.JEFFREYS, key="jeffreys_before_p", title="Jeffreys p before"),
    "p_after": replace(figures.JEFFREYS, key="jeffreys_after_p", title="Jeffreys p after"),
}
_OF_CARD = {
    "mean_pd": figures.MEAN_PD,
    "gini": Figure("gini", "Gini", help="How well the scores rank. It cannot see calibration."),
    "brier": Figure("brier", "Brier", help="The mean squared error of the PDs. Lower is better."),
    "log_loss": Figure(
        "log_loss", "Log loss", help="Minus the mean log-likelihood. Lower is better."
    ),
    "hosmer_lemeshow_p": figures.HOSMER_LEMESHOW,
}


def account_of(record: Recalibration) -> list[str]:
    """What was done, on what, and what follows."""
    said = [f"{record.original} was {record}, on {record.time[:10]}."]
    if record.before is not None:
        said.append(_change(record))
    if record.points_moved:
        said.append(f"The points moved, so that {_meaning(record.stated)}, as before.")
    else:
        said.append(f"The points stayed as they were, and {_meaning(record.found)}.")
    return [*said, *record.notes]


def _change(record: Recalibration) -> str:
    errors = [f" (standard error {error:.4f})" for error in record.errors] + ["", ""]
    intercept = f"{record.intercept:z.4f}{errors[0]}"
    if record.adjust is Adjust.SLOPE:
        slope = f"{record.slope:.4f}{errors[1]}"
        return f"The new log-odds of bad are {intercept} plus {slope} times the old."
    odds = record.stated.base_odds / record.found.base_odds
    return f"The log-odds of bad move by {intercept}, which multiplies the odds by {odds:.3f}."


def _meaning(scaling: Scaling) -> str:
    base, odds, pdo = map(write_number, (scaling.base_points, scaling.base_odds, scaling.pdo))
    return f"{base} points stand for odds of {odds} to 1, with a PDO of {pdo}"


def contrast(record: Recalibration) -> str:
    """The difference that a measure of ranking cannot see."""
    whole = record.whole
    rates = [write_rate(rate) for rate in (whole.before, whole.after) if rate is not None]
    observed = "" if whole.observed is None else f", where {write_rate(whole.observed)} are bad"
    change = "goes from {} to {}" if len(rates) > 1 else "is {}"
    return f"On {record.source}{observed}, the mean PD {change.format(*rates)}."


def summary_table(record: Recalibration) -> Table:
    cards = {"Before": record.before, "After": record.after}
    observed = cell(figures.OBSERVED, record.whole.observed)
    rows = [
        (name, observed, *(cell(figure, getattr(fit, field)) for field, figure in _OF_CARD.items()))
        for name, fit in cards.items()
        if fit is not None
    ]
    header = ("Card", figures.OBSERVED.title, *(figure.title for figure in _OF_CARD.values()))
    about = "These are the rows that it was recalibrated on, so they are no independent test."
    return without_gaps(Table("before_and_after", "Before and after", header, (*rows,), about))


def bands_table(record: Recalibration) -> Table:
    rows = tuple(
        (band.name, *(cell(figure, getattr(band, field)) for field, figure in _BY_BAND.items()))
        for band in (*record.bands, record.whole)
    )
    header = ("Grade" if record.graded else "Score", *(one.title for one in _BY_BAND.values()))
    kind = "grade" if record.graded else "score band"
    about = f"Each row is in the {kind} that it had before the recalibration."
    return without_gaps(Table("groups", f"Before and after, by {kind}", header, rows, about))


def chart_of(record: Recalibration) -> Chart:
    def rates(field: str) -> Floats:
        return np.array([getattr(band, field) for band in record.bands], dtype=np.float64)

    lines: dict[str, tuple[Floats, Mark, int | None]] = {
        "PD before": (rates("before"), Mark.LINE, None),
        "PD after": (rates("after"), Mark.LINE, 0),
        "Observed": (rates("observed"), Mark.JOINED, 1),
    }
    names = tuple(band.name for band in record.bands)
    return rates_chart("PD before and after", names, lines, graded=record.graded)
