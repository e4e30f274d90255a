"""Reading actual and predicted values, and naming what is wrong with them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.classes import Classes
from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.outcome import Outcome, checked_weights, read_outcome
from scoredesk.core.target import MOST_CLASSES, Kind, Target, evident_event, match_levels
from scoredesk.core.values import Values, as_values, level_name
from scoredesk.data.choose_classes import ClassChoices, choose_classes
from scoredesk.data.choose_target import choose_target
from scoredesk.sdk import Predictions

_ZERO_ONE = ("0", "1")


@dataclass(frozen=True, eq=False)
class Actual:
    """What happened in every row. `levels` are a binary target's values, for predicted labels."""

    target: Target
    outcome: Outcome
    levels: tuple[str, ...] = ()


def read_actual(
    name: str,
    column: Any,
    kind: Kind,
    events: Sequence[str] = (),
    weights: Any = None,
    how_to_name_event: str = "event=",
    classes: ClassChoices | None = None,
) -> Actual:
    """Unlike a target to learn from, this may hold a single class."""
    actual = _unweighted(name, column, kind, events, how_to_name_event)
    if classes:
        actual = _in_classes(actual.target, column, classes)
    if weights is None:
        return actual
    numbers = checked_weights(as_values(weights, numeric=True, words=False).numbers)
    _check_length(actual, numbers, "weights")
    return replace(actual, outcome=replace(actual.outcome, weights=numbers))


def _in_classes(target: Target, column: Any, wanted: ClassChoices) -> Actual:
    if target.kind is not Kind.MULTICLASS:
        raise ScoreDeskError("Only the kind multiclass has classes to order or merge.")
    values = as_values(column, numeric=False)
    classes = choose_classes(target.column, values.levels or (), wanted, may_lack=True)
    target = replace(target, classes=classes)
    return Actual(target, read_outcome(target, values, None))


def _unweighted(name: str, column: Any, kind: Kind, events: Sequence[str], how: str) -> Actual:
    target = Target(name, kind)
    if events and kind is not Kind.BINARY:
        raise ScoreDeskError(f"A {kind} target has no event.")
    if kind is not Kind.BINARY:
        values = as_values(column, numeric=kind is Kind.CONTINUOUS, words=False)
        return Actual(target, read_outcome(target, values, None))
    plain = np.asarray(column)
    if plain.ndim == 1 and plain.dtype.kind in "biuf" and not np.ma.is_masked(column):
        # The usual 0/1 array needs no naming of its levels, which would double the time.
        y = plain.astype(np.float64)
        usual = evident_event(_ZERO_ONE, name)
        if (events or usual) and ((y == 0) | (y == 1) | np.isnan(y)).all():
            event = match_levels(events or [str(usual)], _ZERO_ONE, name)
            outcome = Outcome(kind, y if event == ("1",) else 1 - y)
            return Actual(replace(target, events=event), outcome, _ZERO_ONE)
    values = as_values(column, numeric=False)
    levels = values.levels or ()
    if len(levels) == 1 and events:
        target = replace(target, events=tuple(events))
        with suppress(ScoreDeskError):  # otherwise the one value is the non-event
            target = replace(target, events=match_levels(events, levels, name))
    elif len(levels) > 2 and not events:
        raise ScoreDeskError(
            f"{name!r} has {len(levels):,} values. Give {how} one or more of {listed(levels)}, "
            "or choose the kind multiclass or regression."
        )
    else:
        target = choose_target(name, column, kind, events, (), how)
    return Actual(target, read_outcome(target, values, None), tuple({*levels, *target.events}))


def read_predictions(
    actual: Actual, name: str, given: Any, higher_is_safer: bool = False
) -> Predictions:
    """Predictions for every row, with NaN for a blank."""
    outcome = actual.outcome
    _check_length(actual, given, "predictions")
    if higher_is_safer and outcome.kind is not Kind.BINARY:
        raise ScoreDeskError(f'"Higher is safer" is for a binary target, not a {outcome.kind} one.')
    if outcome.kind is Kind.MULTICLASS:
        if np.ndim(given) == 2:
            named = isinstance(given, pd.DataFrame)
            return _probabilities(outcome, actual.target.classes, pd.DataFrame(given), named)
        return _classes(outcome, actual.target.classes, name, as_values(given, numeric=False))
    if np.ndim(given) == 2:
        table = pd.DataFrame(given)
        if table.shape[1] != 1:
            one = "one: the event's probability" if outcome.kind is Kind.BINARY else "one"
            raise ScoreDeskError(
                f"{name!r} has {table.shape[1]:,} columns, but a {outcome.kind} target takes {one}."
            )
        given = table.iloc[:, 0]
    if outcome.kind is Kind.CONTINUOUS:
        return Predictions(outcome, as_values(given, numeric=True, words=False).numbers)
    values = as_values(given, words=False)
    if values.levels is not None and _are_scores(values.levels, actual):
        values = as_values(given, numeric=True, words=False)  # this names any stray word
    if values.levels is None and (higher_is_safer or not _numbered_labels(actual, values.numbers)):
        return Predictions(outcome, values.numbers, higher_is_safer)
    return Predictions(outcome, _flags(actual, name, as_values(given, numeric=False)))


def _check_length(actual: Actual, other: Any, what: str) -> None:
    rows = len(actual.outcome.y)
    if not np.ndim(other) or len(other) != rows:
        found = len(other) if np.ndim(other) else 1
        raise ScoreDeskError(f"There are {rows:,} actual values but {found:,} {what}.")


def _are_scores(texts: Sequence[str], actual: Actual) -> bool:
    """Whether text holds too many values to be labels, or else only numbers."""
    if len(texts) > len(actual.levels) + 2:
        return True
    return bool(pd.to_numeric(pd.Series(texts), errors="coerce").notna().all())


def _numbered_labels(actual: Actual, numbers: Floats) -> bool:
    """Whether numbers are the target's own values, where that differs from being scores."""
    if actual.target.events == ("1",) and set(actual.levels) <= set(_ZERO_ONE):
        return False
    named = pd.to_numeric(pd.Series(actual.levels), errors="coerce")
    return bool((np.isin(numbers, named) | np.isnan(numbers)).all())


def _flags(actual: Actual, name: str, labels: Values) -> Floats:
    """1 where a predicted label is an event, and otherwise 0."""
    flags, strangers = [], []
    for label in labels.levels or ():
        try:
            flags.append(match_levels([label], actual.levels, name)[0] in actual.target.events)
        except ScoreDeskError:
            flags.append(False)
            strangers.append(label)
    # Where every row is an event, the name of the other class is not known.
    if len(strangers) > (len(actual.levels) == 1):
        raise _mismatch(name, strangers, sorted(actual.levels))
    found = labels.per_row(flags, blank=-1)
    return np.where(found < 0, np.nan, found)


def _classes(outcome: Outcome, merges: Classes, name: str, labels: Values) -> Predictions:
    """A class that is predicted but never occurs is added, unless it looks like a mistake."""
    named = [merges.class_of(label) for label in labels.levels or ()]
    strangers = [label for label in dict.fromkeys(named) if label not in outcome.classes]
    spellings = {known.strip().casefold() for known in outcome.classes}
    misspelt = any(label.strip().casefold() in spellings for label in strangers)
    classes = (*outcome.classes, *strangers) if strangers else outcome.classes
    misplaced = strangers and (outcome.ordered or {*strangers} == {*named})
    if misspelt or misplaced or len(classes) > MOST_CLASSES:
        raise _mismatch(name, strangers, outcome.classes)
    found = labels.per_row([classes.index(label) for label in named], blank=-1)
    return Predictions(replace(outcome, classes=classes), np.where(found < 0, np.nan, found))


def _mismatch(name: str, strangers: Sequence[str], known: Sequence[str]) -> ScoreDeskError:
    return ScoreDeskError(
        f"The labels do not match: {name!r} holds {listed(strangers, 4)}, "
        f"but the actual values are {listed(known)}."
    )


def _probabilities(
    outcome: Outcome, merges: Classes, table: pd.DataFrame, named: bool
) -> Predictions:
    """Named columns are matched to the classes; others follow the classes' order, or rising order.

    The columns of values that are merged are added up.
    """
    classes, headers = outcome.classes, [level_name(header) for header in table.columns]
    if named:
        known = [*classes, *(part for one in merges.merged for part in (one.name, *one.values))]
        parts = [_class_in(header, known) for header in headers]
    elif outcome.ordered:
        parts = list(classes)
    else:
        parts = sorted(classes)
        with suppress(ScoreDeskError):
            parts = sorted(classes, key=read_number)
    owners = list(map(merges.class_of, parts))
    unmatched = {*classes} ^ {*owners} if outcome.ordered else {*classes} - {*owners}
    if len(parts) != len(headers) or len(set(parts)) < len(parts) or unmatched:
        found = listed(headers) if named else f"{len(headers):,} columns"
        raise ScoreDeskError(
            f"Class probabilities need one column for each of {listed(classes)}, named after it "
            f"(such as 'p_{classes[0] if classes else ''}'), but there are {found}."
        )
    if not outcome.ordered:
        classes = tuple(dict.fromkeys([*classes, *owners]))
    numbers = np.zeros((len(table), len(classes)))
    for at, owner in enumerate(owners):
        column = as_values(table.iloc[:, at], numeric=True, words=False)
        numbers[:, classes.index(owner)] += column.numbers
    # Probabilities saved to two decimals may be out by half a hundredth each.
    slack = 0.005 * len(owners) + 1e-9
    wrong = (numbers < 0).any(axis=1) | (np.abs(np.abs(numbers).sum(axis=1) - 1) > slack)
    if wrong.any():
        raise ScoreDeskError(
            f"Class probabilities must be zero or more and add up to 1, but row "
            f"{wrong.argmax() + 1:,}'s do not ({wrong.sum():,} in all)."
        )
    return Predictions(replace(outcome, classes=classes), numbers)


def _class_in(header: str, classes: Sequence[str]) -> str:
    """The longest class that ends a header, as in `AA`, `p_AA` or `P(AA)`; else the header."""
    ending = [c for c in classes if re.search(rf"(^|[\W_]){re.escape(c)}[)\]]?$", header)]
    return max(ending, key=len, default=header)
