"""Pairing each set of predictions with each sample of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome, WeightKind, counted_rows
from scoredesk.core.target import Kind
from scoredesk.data.choose_classes import ClassChoices
from scoredesk.evaluation.actual_and_predicted import Actual, read_predictions
from scoredesk.sdk import Predictions


class Rows(StrEnum):
    """The rows on which to evaluate: one sample, or all that are open. The values are titles."""

    TRAINING = "Training"
    VALIDATION = "Validation"
    TEST = "Test"
    ALL = "All rows"


# Beyond this, a weighted square could overflow.
_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Case:
    """One model on one sample, ready to judge. `folds` divides a cross-validation's rows.

    `scaling` is that of the card whose probabilities the predictions are, if they are a card's.
    `pairs` has these predictions and another case's on the same entries, by its name.
    """

    name: str
    sample: str
    predictions: Predictions
    folds: tuple[Predictions, ...] = ()
    notes: tuple[str, ...] = ()
    scaling: Scaling | None = None
    pairs: Mapping[str, tuple[Predictions, Predictions]] = field(default_factory=dict)

    def beside(self, other: "Case") -> tuple[Predictions, Predictions]:
        return self.pairs.get(other.name, (self.predictions, other.predictions))


@dataclass(frozen=True)
class Columns:
    """Columns that hold predictions. Those in `safer` are points, where higher is safer.

    `predictors` counts their models' terms, for adjusted R², AIC and BIC. Without a project,
    `classes` orders and merges the classes that they predict.
    """

    names: tuple[str, ...] = ()
    safer: tuple[str, ...] = ()
    predictors: int | None = None
    skip_blanks: bool = False
    classes: ClassChoices | None = None

    def read(self, frame: pd.DataFrame, actual: Actual) -> dict[str, Predictions]:
        """With several classes, the columns of fractions together are one model's probabilities."""
        for name in self.names:
            if name not in frame.columns:
                raise not_found("column", name, frame.columns)
        if unused := [name for name in self.safer if name not in self.names]:
            raise ScoreDeskError(f"{listed(unused)} is not among the predictions.")
        given: dict[str, object] = {name: frame[name] for name in self.names}
        if actual.target.kind is Kind.MULTICLASS:
            floats = [name for name in self.names if frame[name].dtype.kind == "f"]
            if any((frame[name] % 1 > 0).any() for name in floats):
                numeric = [name for name in given if frame[name].dtype.kind in "fiu"]
                labels = [name for name in numeric if frame[name].max() > 1]
                parts = [name for name in numeric if name not in labels] or floats
                given = {name: column for name, column in given.items() if name not in parts}
                given["Class probabilities"] = frame[parts]
        found = {n: read_predictions(actual, n, c, n in self.safer) for n, c in given.items()}
        return {name: replace(one, predictors=self.predictors) for name, one in found.items()}


def cases_of_all_rows(
    models: Mapping[str, Predictions], weight_kind: WeightKind, skip_blanks: bool
) -> list[Case]:
    """Predictions from outside a project, with any counts spelt out as rows."""
    counts = next((one.actual.weights for one in models.values()), None)
    if weight_kind is WeightKind.SAMPLING or counts is None:
        return make_cases(models, None, skip_blanks)
    counted = counted_rows(counts)
    spelt_out = {
        name: take(replace(one, actual=replace(one.actual, weights=None)), counted)
        for name, one in models.items()
    }
    return make_cases(spelt_out, None, skip_blanks, counted)


def make_cases(
    models: Mapping[str, Predictions],
    samples: Mapping[Rows, Bools | None] | None = None,
    skip_blanks: bool = False,
    counted: Ints | None = None,
) -> list[Case]:
    """Every model on every sample, or on all rows. Within a sample, all get the same rows.

    Where counts are spelt out, `counted` lets a message name the data's own row.
    """
    if not models:
        return []
    samples = {Rows.ALL: None} if samples is None else samples
    outcome = next(iter(models.values())).actual
    _check_sizes(outcome)
    cases = []
    for sample, within in samples.items():
        rows = outcome.usable if within is None else outcome.usable & within
        notes = []
        if within is None and (left_out := outcome.rows_in(~rows)):
            lacking = "no actual value or no weight" if outcome.weighted else "no actual value"
            notes.append(f"Rows with {lacking} are left out: {left_out:,}.")
        for name, predictions in models.items():
            blank = _blanks(name, predictions, rows, skip_blanks, counted)
            if blank is not None:
                blanks = outcome.rows_in(blank)
                notes.append(f"{sample}: rows with a blank in {name!r} are left out: {blanks:,}.")
                rows = rows & ~blank
        if not rows.any():
            raise ScoreDeskError(f"{sample}: no row has an actual value, a prediction and weight.")
        kept = None if rows.all() else np.flatnonzero(rows)
        for name, predictions in models.items():
            title = case_title(name, sample, len(models), len(samples))
            cases.append(Case(title, str(sample), take(predictions, kept), (), (*notes,)))
    return cases


def case_title(name: str, sample: Rows, models: int, samples: int) -> str:
    if samples > 1:
        return f"{name} · {sample}" if models > 1 else str(sample)
    return name


def take(predictions: Predictions, rows: Ints | None) -> Predictions:
    if rows is None:
        return predictions
    actual, predicted = predictions.actual.take(rows), predictions.predicted[rows]
    return replace(predictions, actual=actual, predicted=predicted)


def _check_sizes(outcome: Outcome) -> None:
    heaviest = 0.0 if outcome.weights is None else outcome.weights.max(initial=0)
    if heaviest and not 1 / _LARGEST < heaviest < _LARGEST:
        raise ScoreDeskError(f"Weights of {heaviest:.3g} cannot be worked with: rescale them.")
    if outcome.kind is Kind.CONTINUOUS and (np.abs(outcome.y) >= _LARGEST).any():
        raise ScoreDeskError("The actual values are too large to square: rescale them.")


def _blanks(
    name: str, predictions: Predictions, rows: Bools, allowed: bool, counted: Ints | None
) -> Bools | None:
    """Which of some rows have no prediction, if any. Leaving those out could flatter a model."""
    predicted = predictions.predicted
    if not len(predicted) or -_LARGEST < predicted.min() <= predicted.max() < _LARGEST:
        return None
    sizes = np.abs(predicted).reshape(len(rows), -1).max(axis=1)
    blank, huge = rows & np.isnan(sizes), rows & (sizes >= _LARGEST)
    faults = {"infinite or too large": huge} | ({} if allowed else {"blank": blank})
    for fault, found in faults.items():
        if found.any():
            advice = " Fill them in, or choose to skip blanks." if found is blank else ""
            at = np.flatnonzero(found) if counted is None else np.unique(counted[found])
            where = f"row {at[0] + 1:,} ({len(at):,} in all)"
            if predictions.actual.counts is not None:
                where = f"{predictions.actual.rows_in(found):,} of the rows"
            raise ScoreDeskError(f"The prediction {name!r} is {fault} in {where}.{advice}")
    return blank if blank.any() else None
