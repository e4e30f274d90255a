"""Comparing what an export gives with what ScoreDesk gives."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Bools
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.checks import Trial
from scoredesk.exports.rules import Runner
from scoredesk.model.scoring import Scorer

# Far under the smallest step of a score, and over the dust in a sum of decimals.
_DUST = 1e-8
# Languages differ in the last digits of a power, and SQLite passes on only fifteen.
_RELATIVE_DUST = 1e-11


def verify(run: Runner, scorer: Scorer, names: Sequence[str], batch: Trial) -> None:
    """Raise unless the export gives each of these rows the scorer's own results."""
    columns = {header: cells for one in batch for header, cells in one.columns.items()}
    bins, rows = {name: found for one in batch for name, found in one.bins.items()}, len(batch[0])
    wanted = scorer.results([bins[name] for name in scorer.model.names], rows)
    for name, values in zip(names, run(pa.table(columns).to_pandas(), names), strict=True):
        if len(values) != rows:
            raise ScoreDeskError(
                f"Nothing was exported: the export gave {len(values):,} scores for {rows:,} rows."
            )
        found, right = _compared(name, values, wanted)
        if not right.all():
            at = int(right.argmin())
            row = {header: cells[at].as_py() for header, cells in columns.items()}
            difference = _difference(name, found[at], wanted[name][at])
            raise ScoreDeskError(f"Nothing was exported: {difference}, for the row {row}.")


def _compared(name: str, values: Sequence[Any], wanted: Mapping[str, Any]) -> tuple[Any, Bools]:
    """The values as an array, and which of them are right."""
    own = wanted[name]
    if isinstance(own, pd.Categorical):
        texts = np.array(values, dtype=object)
        places = own.categories.get_indexer(pd.Index(texts, dtype=object))
        right = (places == own.codes) & ((places >= 0) | pd.isna(texts))
        if name == "prediction":  # of two classes that tie, rounding may favour either
            shares = np.column_stack([wanted[f"probability_{one}"] for one in own.categories])
            chosen = shares[np.arange(len(own)), places]
            right |= (places >= 0) & (chosen > shares.max(axis=1) - _RELATIVE_DUST)
        return texts, right
    found = np.asarray(values, dtype=np.float64)
    if name == "score" or name.startswith("points_"):
        right = np.isclose(found, own, rtol=0, atol=_DUST, equal_nan=True)
        return found, right | (np.isnan(found) & np.isnan(wanted["score"]))
    # An amount near 0 may be what is left of large effects.
    least = _RELATIVE_DUST * np.abs(own).max() if name == "prediction" else 1e-200
    return found, np.isclose(found, own, rtol=100 * _RELATIVE_DUST, atol=least, equal_nan=True)


def _difference(name: str, found: Any, wanted: Any) -> str:
    def gives(value: Any) -> str:
        if pd.isna(value):
            return f"gives no {name}"
        written = repr(value) if isinstance(value, str) else f"{value:.12g}"
        return f"scores {written}" if name == "score" else f"gives {written} for {name}"

    source = "card" if name == "score" else "model"
    return f"the export {gives(found)} where the {source} {gives(wanted)}"
