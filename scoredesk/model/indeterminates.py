"""Where the indeterminate rows fall. A sound definition puts them between bads and goods."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.outcome import Outcome
from scoredesk.core.stability import spread_of


class Standing(StrEnum):
    """A target that has no event has only `KNOWN` rows beside the indeterminate ones."""

    BAD = "bad"
    INDETERMINATE = "indeterminate"
    GOOD = "good"
    KNOWN = "known"


@dataclass(frozen=True, eq=False)
class Placing:
    """Some rows' weighted mean score or prediction, and their rows and weight in each band.

    Predicted classes have no `mean`.
    """

    mean: float | None
    rows: Ints
    weight: Floats

    @property
    def share(self) -> Floats:
        return ratio(self.weight, self.weight.sum())


@dataclass(frozen=True, eq=False)
class Indeterminates:
    """Of the rows that are neither sealed nor excluded, in the training sample's bands."""

    labels: tuple[str, ...]
    placings: Mapping[Standing, Placing]

    @property
    def rate(self) -> Floats:
        """The indeterminate share of each band."""
        everyone = np.sum([placing.weight for placing in self.placings.values()], axis=0)
        return ratio(self.placings[Standing.INDETERMINATE].weight, everyone)

    @property
    def records(self) -> list[dict[str, object]]:
        return [
            {
                "outcome": str(standing),
                "band": label,
                "rows": int(placing.rows[at]),
                "weight": float(placing.weight[at]),
                "share": float(placing.share[at]),
                "mean": placing.mean,
            }
            for standing, placing in self.placings.items()
            for at, label in enumerate(self.labels)
        ]

    @property
    def verdict(self) -> str:
        """For a card: the three mean scores, and whether they are in the order to be expected."""
        if Standing.BAD not in self.placings:
            return ""
        bad, middle, good = (placing.mean or 0.0 for placing in self.placings.values())
        rows = int(self.placings[Standing.INDETERMINATE].rows.sum())
        scored = f"Indeterminate rows ({rows:,}) score {middle:,.1f} on average"
        bads, goods = f"the bads ({bad:,.1f})", f"the goods ({good:,.1f})"
        if min(bad, good) < middle < max(bad, good):
            return f"{scored}, between {bads} and {goods}."
        nearer = bads if abs(middle - bad) < abs(middle - good) else goods
        return f"{scored}, beyond {nearer}. They may belong in that class."


def place(bands: Ints, size: int, scores: Floats | None, outcome: Outcome) -> Placing:
    mean = None if scores is None else float(np.average(scores, weights=outcome.weights))
    counted = spread_of(bands, size, outcome)
    return Placing(mean, counted.rows.round().astype(np.int64), counted.weight)
