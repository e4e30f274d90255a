"""What the weights given to an estimator's `fit` mean.

scikit-learn's `sample_weight` of 7 is 7 copies of the row, while ours is by default one
observation that stands for 7.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import MOST_COUNTED_ROWS, WeightKind, checked_weights
from scoredesk.core.values import as_values

_READ_AS_COUNTS = (
    "sample_weight holds whole numbers, so a row of weight 7 counts as 7 observations, as it does "
    'throughout scikit-learn. Give weight_kind="counts" to confirm that, or '
    'weight_kind="sampling" if each row is one observation.'
)


@dataclass(frozen=True, eq=False)
class RowWeights:
    values: Floats
    kind: WeightKind
    notices: tuple[str, ...] = ()


def row_weights(
    weights: Any, sample_weight: Any, classes: Ints, kind: str | None, usual: WeightKind | None
) -> RowWeights | None:
    """`classes` is 0 or 1 for each row. `kind` is the caller's word, and `usual` a project's."""
    if weights is not None and sample_weight is not None:
        raise ScoreDeskError("Give weights= or sample_weight=, not both.")
    given = weights if sample_weight is None else sample_weight
    said = usual if kind is None else WeightKind.given(kind, given)
    if given is None:
        return None
    values = _checked(np.asarray(given), classes)
    if said is not None or sample_weight is None or not _may_be_counts(values, classes):
        return RowWeights(values, said or WeightKind.SAMPLING)
    if values.sum() > MOST_COUNTED_ROWS:
        raise ScoreDeskError(
            f"sample_weight would count {values.sum():,.0f} observations, and the most is "
            f'{MOST_COUNTED_ROWS:,}. If each row is one observation, give weight_kind="sampling".'
        )
    return RowWeights(values, WeightKind.COUNTS, (_READ_AS_COUNTS,) if values.max() > 1 else ())


def _checked(given: Any, classes: Ints) -> Floats:
    rows = len(classes)
    if given.shape != (rows,):
        raise ScoreDeskError(f"There are {rows:,} rows, but the weights have shape {given.shape}.")
    values = checked_weights(as_values(given, numeric=True, words=False).numbers)
    if not values.any():
        raise ScoreDeskError("Every weight is zero, so there are no rows to learn from.")
    if np.ptp(classes[values > 0]) == 0:
        raise ScoreDeskError("Only one class has any weight above zero; binning needs two.")
    return values


def _may_be_counts(weights: Floats, classes: Ints) -> bool:
    """Weights that only tell the classes apart undo an undersampling: they add no evidence."""
    if (weights != np.floor(weights)).any():
        return False
    one_for_each_class = all(np.ptp(weights[classes == one]) == 0 for one in (0, 1))
    return not (one_for_each_class and np.ptp(weights) > 0)
