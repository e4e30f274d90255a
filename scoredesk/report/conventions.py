"""What every report and export states: the conventions, and the input that a card expects."""

import math
from collections.abc import Sequence
from contextlib import suppress

from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number
from scoredesk.core.target import Kind, Target
from scoredesk.model.card import Scorecard

_COLUMNS_RULE = "Each column must be present, under the name given."
_NUMBERS_RULE = (
    "A number may be held as a number, or as text that is written in any way that training met. "
    "A word in its place is missing, unless it has a bin. Any other text with a digit gets no "
    "score."
)
_CLEAN_NUMBERS_RULE = (
    "This code takes clean numbers, except where a word has a bin among them. Hold each as an "
    "integer, a decimal or a 64-bit float, with null or NaN for a missing one: 0.837, not 83.7%."
)
_TEXT_RULE = (
    "Text is matched within any spaces, and whatever the case of its letters A to Z. Null, empty "
    "text and words such as N/A are missing. Text that the code does not list scores as unseen."
)


def input_rules(*, clean_numbers: bool = False) -> tuple[str, ...]:
    return _COLUMNS_RULE, _CLEAN_NUMBERS_RULE if clean_numbers else _NUMBERS_RULE, _TEXT_RULE


_STRENGTHS = {
    Kind.BINARY: "With G and B a bin's shares of all non-events and all events in the training "
    "sample, missing and special rows included, WoE = ln(G / B) and IV = sum of (G - B) * WoE. A "
    "bin that lacks either gets one average row, divided in the sample's own proportion.",
    Kind.MULTICLASS: "A variable's strength is the mutual information (MI), in nats, between its "
    "bins and the classes in the training sample.",
    Kind.CONTINUOUS: "A variable's strength is the share of the target's variance (R²) that its "
    "bins' means explain in the training sample.",
}


def takes_numbers(bins: Bins) -> bool:
    """Whether a column holds numbers: it has intervals, or categories that are all numbers."""
    if bins.groups is None:
        return True
    levels = [*(level for group in bins.groups for level in group), *map(str, bins.special)]
    with suppress(ValueError):
        return bool(levels) and all(
            math.isfinite(float(level)) and write_number(float(level)) == level for level in levels
        )
    return False


def takes_truths(bins: Bins) -> bool:
    """Whether a column's only categories are true and false."""
    levels = {level for group in bins.groups or () for level in group}
    return bool(levels) and levels <= {"True", "False"}


def input_type(bins: Bins) -> str:
    if takes_truths(bins):
        return "true or false, in words, as 1 and 0, or as a boolean"
    return "number" if takes_numbers(bins) else "text"


def target_conventions(target: Target) -> list[str]:
    outcome = f"The target is {target.column!r}."
    if target.kind is Kind.BINARY:
        events = " or ".join(map(repr, target.events))
        outcome = f"The event is the bad outcome: {target.column!r} is {events}."
    return [outcome, _STRENGTHS[target.kind]]


def conventions(target: Target, fallbacks: Sequence[str] = ()) -> list[str]:
    """`fallbacks` are the sentences on those that the project has."""
    return [
        *target_conventions(target),
        "Intervals are [a, b): a value on a cut belongs to the bin above it. The outer two are "
        "unbounded, and infinities fall into them.",
        "A value is tested as missing, then as a special code, then by interval or group.",
        "A bin of whole numbers, such as 2–3, is the interval [2, 4). The first takes every lower "
        "value, and the last every higher one.",
        "An ordered category is grouped in runs of its order.",
        *fallbacks,
        f"{'Otherwise an' if fallbacks else 'An'} empty bin, an unseen category, or a blank where "
        "training had none, is neutral unless it was placed in another bin or set by hand.",
        "The figure used for a blank or special bin with few rows is shrunk towards neutral.",
        "Bins and models are learnt from the training rows alone.",
    ]


def scale_conventions(card: Scorecard) -> list[str]:
    scaling = card.scaling
    base, odds, pdo = map(write_number, (scaling.base_points, scaling.base_odds, scaling.pdo))
    low, high = map(card.write, card.range)
    riskier = scaling.higher_is_riskier
    more, safety = ("fewer", f"{base} - score") if riskier else ("more", f"score - {base}")
    stated = [
        f"A score is exactly the sum of the points on the card, from {low} to {high}. "
        f"{scaling.direction.capitalize()}: {base} points stand for odds of {odds} good to one "
        f"bad, and {pdo} {more} double the odds.",
        f"The event's probability is 1 / (1 + {odds} * 2^(({safety}) / {pdo})).",
        "The reasons for a score are the variables that fell furthest short of their best points, "
        "among bins with 1% of the training rows. A tie goes to the earlier on the card.",
    ]
    if not scaling.gives_odds:
        stated[:2] = [
            f"A score is exactly the sum of the points on the card, from {low} to {high}. "
            f"{scaling.direction.capitalize()}. The card does not say what odds a score stands "
            "for, so it gives no probability."
        ]
    if scaling.as_written:
        stated[-1] = (
            "The reasons for a score are the variables that fell furthest short of their best "
            "points, or of the card's own baseline. A tie goes to the earlier on the card."
        )
    elif card.correction:
        stated.append(
            f"The points are corrected to a population event rate of {scaling.population_rate:g}, "
            f"which added {card.correction:.6f} to the log-odds of the event."
        )
    return stated
