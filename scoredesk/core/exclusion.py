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

    @property
    def own_name(self) -> str:
        """Empty where the condition stands for a name."""
        return "" if self.name == " ".join(self.condition.split()) else self.name

    def __str__(self) -> str:
        return f"{self.name}: {' '.join(self.condition.split())}" if self.own_name else self.name
