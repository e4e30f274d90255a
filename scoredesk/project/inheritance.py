"""What a model keeps of a card that was made elsewhere."""

from dataclasses import dataclass

INHERITED_NAME = "Inherited card, scored as written"


@dataclass(frozen=True)
class Written:
    """A variable's points as its card has them, by bin number. A bin with None gets no score.

    `best` is what the card measures reasons from, if it says.
    """

    points: tuple[float | None, ...]
    best: float | None = None


@dataclass(frozen=True)
class Inheritance:
    """`source` is the name of the card's file. Every score starts from `base_points`."""

    source: str
    base_points: float = 0.0
