"""Options that a plugin declares once, for the form, the command line and the checks."""

import re
from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

from scoredesk.core.decimals import read_number, write_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.limits import OptionValue

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Payoff(StrEnum):
    """The profit from an approved row under a project's policy. That from a bad one is negative."""

    APPROVED_GOOD = "approved good"
    APPROVED_BAD = "approved bad"


@dataclass(frozen=True)
class Option:
    """A setting whose type is that of its default: bool, int, float or str.

    `name` is the keyword that the plugin receives. Numbers lie from `low` to `high`; text may
    be limited to `choices`. In a project, an evaluator's option with a `payoff` defaults to that.
    """

    name: str
    default: OptionValue
    title: str
    help: str = ""
    low: float = -1e12
    high: float = 1e12
    choices: tuple[str, ...] = ()
    payoff: Payoff | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ScoreDeskError(f"An option needs a name like 'least_gain', not {self.name!r}.")
        if not isinstance(self.default, OptionValue):
            raise ScoreDeskError(f"The default of {self.name} must be a bool, int, float or str.")
        if not all(isinstance(text, str) for text in (self.title, self.help, *self.choices)):
            raise ScoreDeskError(f"The title, help and choices of {self.name} must be text.")
        if self.choices and not isinstance(self.default, str):
            raise ScoreDeskError(f"The option {self.name} has choices, so its default is text.")
        self.checked(self.default)

    def checked(self, value: object) -> OptionValue:
        """The value, typed or passed, in this option's type."""
        if isinstance(self.default, bool):
            if str(value).casefold() in _TRUTH:
                return _TRUTH[str(value).casefold()]
            wanted = "true or false"
        elif isinstance(self.default, str):
            if not self.choices or value in self.choices:
                return str(value)
            wanted = f"one of {listed(self.choices)}"
        else:
            number = float(value) if isinstance(value, Real) else read_number(str(value))
            whole = isinstance(self.default, int)
            if self.low <= number <= self.high and (number.is_integer() or not whole):
                return int(number) if whole else number
            span = f"from {write_number(self.low)} to {write_number(self.high)}"
            wanted = f"a whole number {span}" if whole else f"a number {span}"
        raise ScoreDeskError(f"The option {self.name} must be {wanted}, not {value!r}.")
