"""Running an export against the card that it was written from."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.scorecard import Characteristic, Scorecard
from scoredesk.core.values import as_values, level_name
from scoredesk.exports.rules import Runner
from scoredesk.sdk.conventions import takes_numbers

# Far under the smallest step of a score, and over the dust in a sum of decimals.
_DUST = 1e-8
_EXAMPLES = 3


def as_inputs(card: Scorecard, rows: pd.DataFrame) -> pd.DataFrame:
    """The card's columns in the types that its exports expect: floats or text."""
    return pd.DataFrame({one.name: _as_input(one, rows[one.name]) for one in card.characteristics})


def _as_input(one: Characteristic, column: "pd.Series[Any]") -> Any:
    if one.bins.numeric:
        return as_values(column, numeric=True).numbers
    places, distinct = pd.factorize(column)
    names = [level_name(value) for value in distinct.tolist()]
    if takes_numbers(one.bins):
        # A word among numbered levels is unseen, and so is infinity.
        return np.append(np.nan_to_num(_plain_numbers(names), nan=np.inf, posinf=np.inf), np.nan)[
            places
        ]
    return pd.array([*names, None], dtype="str").take(places)


def _plain_numbers(cells: list[Any]) -> Floats:
    def number(cell: Any) -> float:
        try:
            return float(cell)
        except (TypeError, ValueError):
            return np.nan

    return np.array([number(cell) for cell in cells], dtype=np.float64)


def _differ(found: Floats, wanted: Floats) -> Bools:
    return ~(np.abs(found - wanted) <= _DUST)


def verify(run: Runner, card: Scorecard, rows: pd.DataFrame) -> None:
    """Raise unless the export gives each of these rows the card's own score."""
    inputs = as_inputs(card, rows)
    found, wanted = run(inputs), card.score(rows).total
    if len(found) != len(wanted):
        raise ScoreDeskError(
            f"Nothing was exported: the export gave {len(found):,} scores for {len(rows):,} rows."
        )
    for at in np.flatnonzero(_differ(found, wanted))[:1]:
        raise ScoreDeskError(
            f"Nothing was exported: the export scores {found[at]:.10g} where the card scores "
            f"{card.write(wanted[at])}, for the row {inputs.iloc[at].to_dict()}."
        )


def misread(
    run: Runner, card: Scorecard, name: str, written: list[Any], meant: "pd.Series[Any]"
) -> Bools:
    """Which cells of one column, fed to the export as `written`, would not score as `meant`."""
    one = card.characteristics[card.names.index(name)]
    wrong = np.zeros(len(written), dtype=np.bool_)
    if takes_numbers(one.bins):
        given = _plain_numbers(written)
        for at in np.flatnonzero(np.isnan(given)):
            wrong[at] = written[at] is not None and str(written[at]).lower() not in ("", "nan")
    else:
        given = _as_input(one, pd.Series(written, dtype=object))
    # A cell that needed no cleaning has been run already, among the project's rows.
    cleaned = np.flatnonzero(np.asarray(given != _as_input(one, meant), dtype=np.bool_))
    if len(cleaned):
        rows = pd.DataFrame(np.nan, range(len(cleaned)), card.names)
        rows[name] = meant.array[cleaned]
        inputs = as_inputs(card, rows)
        inputs[name] = given[cleaned]
        wrong[cleaned] |= _differ(run(inputs), card.score(rows).total)
    return wrong


def describe_misread(name: str, cells: dict[Any, Any], may_show: Collection[Any]) -> str:
    """A warning about a column. `cells` maps what is written to what it means."""
    examples = [
        f"{_shown(written)} as {'missing' if pd.isna(meant) else _shown(meant)}"
        for written, meant in cells.items()
        if pd.isna(meant) or meant in may_show
    ][:_EXAMPLES]
    how = f": give {', '.join(examples)}" if examples else ""
    return f"{name!r} would score differently as the data file holds it. Clean it first{how}."


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, str) else level_name(value)
