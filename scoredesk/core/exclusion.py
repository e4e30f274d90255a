"""A named condition that takes rows out of the population."""

import re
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

    @classmethod
    def of(cls, condition: str, name: str = "") -> "Exclusion":
        """Without a name, its condition is one."""
        return cls(" ".join((name.strip() or condition).split()), condition.strip())

    @classmethod
    def read(cls, text: str) -> "Exclusion":
        """From `term > 60`, or `Policy: term > 60`. A condition has colons only within quotes."""
        named = re.fullmatch(r"([^:'\"`\[]+):(?!:)(.*)", text, re.DOTALL)
        return cls.of(named[2], named[1]) if named else cls.of(text)

    @property
    def own_name(self) -> str:
        """Empty where the condition stands for a name."""
        return "" if self.name == " ".join(self.condition.split()) else self.name

    def __str__(self) -> str:
        return f"{self.name}: {' '.join(self.condition.split())}" if self.own_name else self.name
