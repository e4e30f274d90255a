"""A named condition that takes rows out of the population."""

from dataclasses import dataclass

from scoredesk.core.errors import ScoreDeskError

MOST_EXCLUSIONS = 100


@dataclass(frozen=True)
class Exclusion:
    """A row is excluded where `condition` is true, and so not where it is blank."""

    name: str
    condition: str

    def __post_init__(self) -> None:
        if not self.condition.strip():
            raise ScoreDeskError("An exclusion needs a condition, such as term > 60.")
        if not self.name.strip():
            raise ScoreDeskError("An exclusion needs a name.")

    def __str__(self) -> str:
        condition = " ".join(self.condition.split())
        return condition if self.name == condition else f"{self.name}: {condition}"
