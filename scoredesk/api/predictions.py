"""The Python API's evaluating calls."""

import html
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import level_names
from scoredesk.api.class_choices import class_choices
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.limits import OptionValue
from scoredesk.core.outcome import WeightKind
from scoredesk.evaluation.actual_and_predicted import read_actual, read_predictions
from scoredesk.evaluation.cases import cases_of_all_rows
from scoredesk.evaluation.evaluator_run import EvaluatorRun, at_threshold, find_evaluator
from scoredesk.plugin_host.registry import installed
from scoredesk.sdk import Chart, Comparison, Table


@dataclass(frozen=True, repr=False)
class Compared:
    """Several models on the same rows. `comparison` holds all of it as plain data."""

    comparison: Comparison

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model and each baseline, and a column for each metric."""
        return as_data_frame(self.comparison.table)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By key: `metrics` and, where there are any, `ratings`, `tests` and `folds`.

        One model alone also has its own, such as `confusion`, `deciles` and `classes`.
        """
        return {table.key: as_data_frame(table) for table in self._tables}

    @property
    def _tables(self) -> list[Table]:
        first, *others = self.comparison.entries
        return [*self.comparison.tables, *(() if others else first.evaluation.tables)]

    @property
    def charts(self) -> dict[str, Chart]:
        return {chart.key: chart for chart in self.comparison.charts}

    @property
    def notices(self) -> list[str]:
        return self.comparison.notices

    def __getitem__(self, name: str) -> "Evaluated":
        entries = {entry.name: entry for entry in self.comparison.entries}
        if str(name) not in entries:
            raise not_found("result", str(name), entries)
        return Evaluated(Comparison((entries[str(name)],), notes=self.comparison.notes))

    def at(self, threshold: float | str) -> Self:
        """At another threshold, or the best for `ks`, `f-beta` or `profit`: a quick look-up."""
        return replace(self, comparison=at_threshold(self.comparison, threshold))

    def __repr__(self) -> str:
        table = self.comparison.table.transposed
        shown = pd.DataFrame(table.texts, columns=["", *table.header[1:]])
        return "\n".join((shown.to_string(index=False), *self.notices))

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(notice)}</p>" for notice in self.notices]
        for table in self._tables:
            table = table.transposed if table.key in ("metrics", "folds") else table
            shown = pd.DataFrame(table.texts, columns=table.header).to_html(index=False, border=0)
            parts.append(f"<h4>{html.escape(table.title)}</h4>{shown}")
        # These classes keep a notebook from reading names between dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


class Evaluated(Compared):
    """One model, judged."""

    @property
    def metrics(self) -> dict[str, float | None]:
        """Rates are fractions. An undefined metric is None, and `undefined` says why."""
        return {metric.key: metric.value for metric in self.comparison.entries[0].metrics}

    @property
    def undefined(self) -> dict[str, str]:
        return {m.key: m.note for m in self.comparison.entries[0].metrics if m.value is None}


def evaluate(
    actual: Any,
    predicted: Any,
    kind: str = "classification",
    weights: Any = None,
    threshold: float | str = 0.5,
    beta: float = 1.0,
    predictors: int | None = None,
    *,
    event: Any = None,
    higher_is_safer: bool = False,
    skip_blanks: bool = False,
    weight_kind: str = "sampling",
    class_order: Any = None,
    merge_classes: Mapping[Any, Any] | None = None,
    **options: OptionValue,
) -> Evaluated:
    """Judge predictions against what happened.

    Parameters
    ----------
    actual : array, list or Series of shape (n,)
        For `classification`, 0/1 or bool unless `event` is given. Rows are matched by position,
        and those with a blank are left out, with a notice.
    predicted : array, list or Series of shape (n,), or array or DataFrame of shape (n, classes)
        Probabilities, scores or labels; for `multiclass`, labels or class probabilities (columns
        named after the classes, or in the classes' rising order); for `regression`, values.
    kind : str
        `classification`, `multiclass`, `regression`, or a plugin's id.
    weights : array, list or Series of shape (n,), optional
        Zero or more. See `weight_kind`.
    threshold : float or str
        A row is flagged at or above it. `ks`, `f-beta` and `profit` choose the best for that.
    beta : float
        For F-beta. Over 1 favours recall.
    predictors : int, optional
        The model's number of predictors, which adjusted R², AIC and BIC need.
    event : value or list of values, optional
        The values of `actual` that are the bad outcome. Of 0 and 1 it is 1, whatever the name.
    higher_is_safer : bool
        The predictions are points. A row is then flagged at or below the threshold.
    skip_blanks : bool
        Leave out rows with a blank prediction, instead of refusing them.
    weight_kind : str
        `sampling`: a row of weight 7 is one observation that stands for 7, and only counts and
        profit depend on the weights' scale. `counts`: it is 7 rows, in intervals and tests too.
    class_order, merge_classes : optional
        For `multiclass`, as for `new_project`. A project gives its own as `class_order` and
        `merged_classes`. Unnamed columns of probabilities follow the order.
    **options
        The evaluator's own, such as the profit from each cell: `tp_value`, `fn_value`,
        `fp_value` and `tn_value`.

    Raises
    ------
    ScoreDeskError
        A `ValueError` that names the cause: blank predictions, labels that do not match,
        unequal lengths. With a single class, the metrics that need two are None.

    Examples
    --------
    >>> evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.2]).metrics["auc"]
    0.75
    """
    name = str(getattr(predicted, "name", None) or "predicted")
    compared = compare(
        actual,
        {name: predicted},
        kind,
        weights,
        threshold,
        beta,
        predictors,
        event=event,
        higher_is_safer=bool(higher_is_safer),
        skip_blanks=skip_blanks,
        weight_kind=weight_kind,
        class_order=class_order,
        merge_classes=merge_classes,
        **options,
    )
    return Evaluated(compared.comparison)


def compare(
    actual: Any,
    predicted: Mapping[Any, Any] | pd.DataFrame,
    kind: str = "classification",
    weights: Any = None,
    threshold: float | str = 0.5,
    beta: float = 1.0,
    predictors: int | None = None,
    *,
    event: Any = None,
    higher_is_safer: bool | Collection[str] = False,
    skip_blanks: bool = False,
    weight_kind: str = "sampling",
    class_order: Any = None,
    merge_classes: Mapping[Any, Any] | None = None,
    **options: OptionValue,
) -> Compared:
    """Judge several models on the same rows, with DeLong's test between each pair.

    `predicted` maps each model's name to what `evaluate` takes, or has a column for each model.
    `higher_is_safer` may name the models that give points. `threshold` applies to the models on
    the first one's scale; the others stand at their best KS. The rest is as for `evaluate`.
    """
    evaluator, weighing = find_evaluator(installed(), kind), WeightKind.given(weight_kind, weights)
    if any(option.name == "beta" for option in evaluator.options):
        options["beta"] = beta
    classes = class_choices(class_order, merge_classes)
    truth = read_actual(
        "actual", actual, evaluator.kind, level_names(event), weights, classes=classes
    )
    if not isinstance(predicted, Mapping | pd.DataFrame):
        raise ScoreDeskError("Give the models as a dict or a DataFrame, so that each has a name.")
    given = {str(name): values for name, values in predicted.items()}
    if len(given) < len(predicted.keys()):
        raise ScoreDeskError("Two of the models have the same name.")
    safer = _safer(higher_is_safer, list(given))
    models = {
        name: replace(read_predictions(truth, name, values, name in safer), predictors=predictors)
        for name, values in given.items()
    }
    comparison = EvaluatorRun(evaluator, options).compare(
        cases_of_all_rows(models, weighing, skip_blanks)
    )
    return Compared(at_threshold(comparison, threshold))


def _safer(wanted: bool | Collection[str], names: list[str]) -> list[str]:
    if not isinstance(wanted, Collection):
        return names if wanted else []
    chosen = [wanted] if isinstance(wanted, str) else list(map(str, wanted))
    for name in chosen:
        if name not in names:
            raise not_found("model", name, names)
    return chosen


def as_data_frame(table: Table) -> pd.DataFrame:
    rows = [[float("nan") if cell in (None, "") else cell for cell in row] for row in table.values]
    labels = pd.Index([row[0] for row in rows], name=table.header[0])
    return pd.DataFrame([row[1:] for row in rows], labels, table.keys[1:])
