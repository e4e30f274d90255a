"""The errors that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class ScoreDeskError(ValueError):
    """A problem that the user can mend. Its message is one line that names the cause."""


class Cancelled(Exception):
    """The user stopped a job."""


def not_found(what: str, name: str, known: Iterable[str]) -> ScoreDeskError:
    """The error for an unknown name, with the nearest known one or else the first few."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        hint = f"Did you mean {by_folded[nearest[0]]!r}?"
    else:
        hint = f"There are: {listed(by_folded.values())}."
    return ScoreDeskError(f"There is no {what} {name!r}. {hint}")


def listed(names: Iterable[str], most: int = 8) -> str:
    """The first few names, for a message."""
    every = list(names)
    shown = ", ".join(repr(name) for name in every[:most]) or "none"
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
