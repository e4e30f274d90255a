"""The charts of a ranking. Their curves are built once; only the markers follow the threshold."""

from dataclasses import dataclass, replace

import numpy as np

from scoredesk.sdk import Axis, Chart, Floats, Ints, Mark, Marker, Series, Style, ratio
from scoredesk_plugins.evaluators.classification.decisions import Decisions
from scoredesk_plugins.evaluators.ranking import Ranking

_BARS = 40
_ENDS = np.array([0.0, 1.0])

_AXES = {
    "population": Axis("Population flagged, riskiest first", Style.PERCENT, (0, 1)),
    "events": Axis("Events flagged (recall)", Style.PERCENT, (0, 1)),
    "others": Axis("Non-events flagged", Style.PERCENT, (0, 1)),
    "precision": Axis("Event rate of those flagged", Style.PERCENT),
    "lift": Axis("Lift"),
    "profit": Axis("Profit"),
}


@dataclass(frozen=True)
class _Curve:
    """A chart of one quantity in `_AXES` against another."""

    key: str
    title: str
    x: str
    y: str
    help: str


_CURVES = (
    _Curve("roc", "ROC", "others", "events", "The area under the curve is the AUC."),
    _Curve("ks", "KS", "population", "events", "KS is the widest gap between the two curves."),
    _Curve("gini", "Gini", "events", "others", "Gini is twice the area from curve to diagonal."),
    _Curve("gain", "Gain", "population", "events", "The events caught among the riskiest rows."),
    _Curve("response", "Response", "population", "precision", "The riskiest rows' event rate."),
    _Curve("lift", "Lift", "population", "lift", "Response over the base rate."),
    _Curve("profit", "Profit", "population", "profit", "From the value of each matrix cell."),
    _Curve("precision_recall", "Precision-recall", "events", "precision", "One against the other."),
)


def _quantities(decisions: Decisions, positions: Ints) -> dict[str, Floats]:
    ranking = decisions.ranking
    events, others = ranking.events[positions], ranking.others[positions]
    # Before any row is flagged, the curve stands at the rate of the riskiest score.
    started = np.maximum(positions, 1)
    precision = ranking.events[started] / ranking.flagged[started]
    return {
        "population": ranking.flagged[positions] / ranking.flagged[-1],
        "events": events / ranking.events[-1],
        "others": others / ranking.others[-1],
        "precision": precision,
        "lift": precision / ranking.rate,
        "profit": np.asarray(decisions.profit(events, others)),
    }


def curve_charts(decisions: Decisions, kept: tuple[int, ...]) -> list[Chart]:
    """The charts over all thresholds, drawn through the `kept` positions. Needs both classes."""
    ranking = decisions.ranking
    positions = ranking.thinned(*kept)
    along, thresholds = _quantities(decisions, positions), ranking.scores(positions)
    # Flagging at random moves in a straight line, at the base rate, to where every curve ends.
    chance = {name: values[[0, -1]] for name, values in along.items()}
    chance |= {name: along[name][[-1, -1]] for name in ("precision", "lift")}
    charts = []
    for curve in _CURVES:
        line = Series("Model", along[curve.x], along[curve.y], thresholds=thresholds)
        series = (line, Series("Baseline", chance[curve.x], chance[curve.y], colour=None))
        y = _AXES[curve.y]
        if curve.key == "ks":
            others = replace(line, name="Non-events", y=along["others"], colour=1)
            series = (replace(line, name="Events"), others)
            y = replace(y, title="Share of the class flagged")
        charts.append(Chart(curve.key, curve.title, _AXES[curve.x], y, series, help=curve.help))
    return charts


def distribution_chart(ranking: Ranking, scale: str) -> Chart:
    low, high = ranking.span
    margin = 0.0 if low < high else abs(low) / 10 or 0.05
    edges = np.linspace(low - margin, high + margin, _BARS + 1)
    riskiest_first = edges[:: ranking.sign]
    positions = ranking.keys.searchsorted(ranking.sign * riskiest_first, "right")
    positions[0] = 0
    series = []
    classes = ("Events", ranking.events), ("Non-events", ranking.others)
    for colour, (name, running) in enumerate(classes):
        if running[-1]:
            shares = np.diff(running[positions])[:: ranking.sign] / running[-1]
            x, y = np.repeat(edges, 2), np.pad(np.repeat(shares, 2), 1)
            series.append(Series(name, x, y, Mark.AREA, colour=colour))
    y_axis = Axis("Share of the class", Style.PERCENT)
    explanation = "The less the two overlap, the better the model separates them."
    return Chart("distribution", "Distribution", Axis(scale), y_axis, (*series,), help=explanation)


def calibration_chart(ranking: Ranking, edges: Ints, means: Floats, scale: str) -> Chart:
    """For probabilities: of the event or, where higher is safer, of the non-event."""
    safer = ranking.sign > 0
    counted = ranking.others if safer else ranking.events
    observed = ratio(np.diff(counted[edges]), np.diff(ranking.flagged[edges]))
    ends = _ENDS * max(means.max(), observed.max())
    return Chart(
        "calibration",
        "Calibration",
        Axis(f"{scale}, mean by decile"),
        Axis(f"Observed {'non-event' if safer else 'event'} rate", Style.PERCENT),
        (Series("Model", means, observed, Mark.JOINED), Series("Exact", ends, ends, colour=None)),
        help="On the diagonal, the probabilities can be taken at face value.",
    )


def marked(charts: list[Chart], decisions: Decisions, threshold: float) -> tuple[Chart, ...]:
    """The charts with their markers at a threshold."""
    markers: dict[str, tuple[Marker, ...]] = {}
    if decisions.ranking.both_classes:
        found = _quantities(decisions, np.array([decisions.ranking.position(threshold)]))
        here = {name: float(values[0]) for name, values in found.items()}
        markers = {curve.key: (Marker(here[curve.x], here[curve.y]),) for curve in _CURVES}
        markers["ks"] += (Marker(here["population"], here["others"], colour=1),)
    upright = (Marker(threshold),)
    return tuple(replace(chart, markers=markers.get(chart.key, upright)) for chart in charts)
