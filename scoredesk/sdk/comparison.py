"""Several models or samples side by side: in one table, and on the same charts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.cutoff import cutoff_of
from scoredesk.core.model_settings import Scaling
from scoredesk.sdk.charts import Axis, Chart, Mark, Series
from scoredesk.sdk.evaluation import Evaluation
from scoredesk.sdk.figures import Exact, Figure, Metric, Style
from scoredesk.sdk.tables import Table, metric_rows

ROWS = Figure("rows", "Rows", Style.COUNT, "The rows judged.")
WEIGHT = Figure("weight", "Weight", Style.COUNT, "The total weight of the rows judged.")
CUTOFF = Figure(
    "cutoff",
    "Cut-off",
    Style.AMOUNT,
    "The threshold as a score: rows that score riskier are flagged.",
)

_SPREAD = {"Mean": np.mean, "Std dev": lambda v: np.std(v, ddof=1), "Min": min, "Max": max}


@dataclass(frozen=True, eq=False)
class Entry:
    """One model on one sample. Entries with the same `sample` are judged on the same rows.

    `size` holds the rows and any weight, and `folds` each fold of a cross-validation.
    `scaling` is that of the card whose probabilities are judged, if they are a card's.
    """

    name: str
    sample: str
    size: tuple[Metric, ...]
    evaluation: Evaluation
    folds: tuple[Evaluation, ...] = ()
    scaling: Scaling | None = None

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (*self.size, *self.evaluation.metrics, *([self.cutoff] if self.cutoff else []))

    @property
    def cutoff(self) -> Metric | None:
        """A card's threshold as a score."""
        threshold = self.evaluation.threshold
        if self.scaling is None or threshold is None:
            return None
        score = cutoff_of(threshold.value, self.scaling)
        metric = CUTOFF.of(score, "The threshold flags every score, or none.")
        return metric if score is None else Exact(**vars(metric), decimals=self.scaling.decimals)

    @property
    def scale(self) -> str | None:
        return self.evaluation.threshold.scale if self.evaluation.threshold else None

    def at(self, threshold: float) -> "Entry":
        folds = tuple(fold.at(threshold) for fold in self.folds)
        return replace(self, evaluation=self.evaluation.at(threshold), folds=folds)

    @property
    def _by_fold(self) -> dict[str, tuple[Metric, ...]]:
        """Each metric in every fold. It is undefined in one for which the evaluator left it out."""
        folds = [{metric.key: metric for metric in fold.metrics} for fold in self.folds]
        every = {key: metric for fold in folds for key, metric in fold.items()}
        return {
            key: tuple(fold.get(key) or replace(metric, value=None) for fold in folds)
            for key, metric in every.items()
        }

    @property
    def spread(self) -> Table | None:
        """Each fold's metrics, under their mean and spread."""
        if not self.folds:
            return None
        by_metric = self._by_fold.values()
        rows = [(name, [_across(name, metrics) for metrics in by_metric]) for name in _SPREAD]
        rows += [(f"Fold {n}", list(fold.metrics)) for n, fold in enumerate(self.folds, 1)]
        return metric_rows("folds", "Folds", "Fold", rows, "Each fold, judged on its own rows.")

    @property
    def charts(self) -> tuple[Chart, ...]:
        """The evaluation's charts, and one of the spread across any folds."""
        headline = self.evaluation.headline
        metrics = self._by_fold.get(headline[0]) if headline else None
        if not metrics:
            return self.evaluation.charts
        values = np.array([metric.value for metric in metrics], dtype=np.float64)
        known, title = np.flatnonzero(~np.isnan(values)), metrics[0].title
        if not len(known):
            return self.evaluation.charts
        ends = np.array([-0.5, len(values) - 0.5])
        series = (
            Series("Folds", known.astype(np.float64), values[known], Mark.POINTS),
            Series("Mean", ends, np.full(2, values[known].mean()), colour=None),
        )
        folds = Axis("Fold", labels=tuple(str(number + 1) for number in range(len(values))))
        chart = Chart("folds", f"{title} by fold", folds, Axis(title, metrics[0].style), series)
        return (*self.evaluation.charts, chart)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`tests` holds paired tests between entries on the same rows; `notes` concern them all."""

    entries: tuple[Entry, ...]
    tests: Table | None = None
    notes: tuple[str, ...] = ()

    def at(self, threshold: float, scale: str | None = None) -> "Comparison":
        """Move the threshold of every entry on a scale: by default, on the first entry's."""
        scale = scale or self.entries[0].scale
        entries = (e.at(threshold) if e.scale == scale else e for e in self.entries)
        return replace(self, entries=tuple(entries))

    @property
    def notices(self) -> list[str]:
        """The notes, then each notice once, with the entries that it concerns."""
        names: dict[str, list[str]] = {}
        for entry in self.entries:
            for notice in entry.evaluation.notices:
                names.setdefault(notice, []).append(entry.name)
        return [*self.notes] + [
            notice if len(some) == len(self.entries) else f"{', '.join(some)}: {notice}"
            for notice, some in names.items()
        ]

    @cached_property
    def table(self) -> Table:
        """A row for each entry, and then for each sample's baselines."""
        rows = [(entry.name, entry.metrics) for entry in self.entries]
        firsts: dict[str, Entry] = {}
        baselines: dict[tuple[str, tuple[Metric, ...]], str] = {}
        for entry in self.entries:
            if firsts.setdefault(entry.sample, entry) is entry:
                for name, metrics in entry.evaluation.baselines.items():
                    # A cross-validation's baseline is its training sample's: list it once.
                    baselines.setdefault((name, entry.size + metrics), entry.sample)
        for (name, metrics), sample in baselines.items():
            title = f"{name} · {sample}" if len(firsts) > 1 else name
            rows.append((f"Baseline: {title}", metrics))
        return metric_rows("metrics", "Side by side", "Predictions", rows)

    @property
    def ratings(self) -> Table | None:
        """A row for each metric on each scale, and a column for each entry."""
        readings: dict[tuple[str, str], dict[Entry, str]] = {}
        for entry in self.entries:
            for rating in entry.evaluation.ratings:
                metric = entry.evaluation.metric(rating.metric)
                row = readings.setdefault((rating.scale, metric.title), {})
                row[entry] = f"{rating.reading} ({metric.text})"
        rows = tuple(
            (*names, *(row.get(entry, "undefined") for entry in self.entries))
            for names, row in readings.items()
        )
        header = ("Scale", "Metric", *(entry.name for entry in self.entries))
        explanation = "Customary scales, which differ. Each metric is rated on its own."
        return Table("ratings", "Ratings", header, rows, explanation) if rows else None

    @property
    def tables(self) -> list[Table]:
        """The tables that span the entries. Each entry's evaluation has tables of its own."""
        every = (self.table, self.ratings, self.tests, *(entry.spread for entry in self.entries))
        return [table for table in every if table is not None]

    @cached_property
    def charts(self) -> tuple[Chart, ...]:
        """Like charts overlaid, with entry i in colour i. Heat maps and busy charts stay apart."""
        if len(self.entries) == 1:
            return self.entries[0].charts
        groups: dict[tuple[str, str, int | None], dict[int, Chart]] = {}
        for index, entry in enumerate(self.entries):
            for chart in entry.charts:
                busy = sum(series.colour is not None for series in chart.series) > 2
                apart = index if chart.heat or busy else None
                groups.setdefault((chart.key, chart.x.title, apart), {})[index] = chart
        keys = [group[0] for group in groups]
        merged = []
        for (key, _, apart), charts in sorted(
            groups.items(), key=lambda item: keys.index(item[0][0])
        ):
            chart = self._overlaid(charts) if apart is None else charts[apart]
            if keys.count(key) > 1:
                names = ", ".join(self.entries[index].name for index in charts)
                chart = replace(chart, key=f"{key}: {names}", title=f"{chart.title}: {names}")
            merged.append(chart)
        return tuple(merged)

    def _overlaid(self, charts: dict[int, Chart]) -> Chart:
        drawn: list[Series] = []
        references: dict[str, list[tuple[str, Series]]] = {}
        for index, chart in charts.items():
            entry = self.entries[index]
            own = [series for series in chart.series if series.colour is not None]
            for at, series in enumerate(own):
                part = series.name if len(own) > 1 else ""
                name = f"{entry.name}: {part}" if part else entry.name
                mark = Mark.LINE if series.mark is Mark.AREA else series.mark
                named = replace(series, name=name, part=part, mark=mark)
                drawn.append(replace(named, colour=index, rank=None, dash=at))
            for series in chart.series:
                if series.colour is None:
                    references.setdefault(series.name, []).append((entry.sample, series))
        # Each sample's reference is drawn, but one name in the legend serves them all.
        for name, found in references.items():
            for at, series in enumerate(dict(found).values()):
                drawn.append(replace(series, name="" if at else name))
        markers = (replace(m, colour=at) for at, chart in charts.items() for m in chart.markers)
        return replace(next(iter(charts.values())), series=tuple(drawn), markers=tuple(markers))


def _across(statistic: str, metrics: tuple[Metric, ...]) -> Metric:
    values = [metric.value for metric in metrics if metric.value is not None]
    if len(values) < len(metrics):
        note = f"It is undefined in {len(metrics) - len(values)} of {len(metrics)} folds."
        return replace(metrics[0], value=None, note=note)
    return replace(metrics[0], value=float(_SPREAD[statistic](values)))  # type: ignore[operator]
