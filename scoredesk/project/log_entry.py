"""The change log's entries: who reads a report can see what was decided, and why."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

# A regrouping of thousands of levels must not make each entry as large as the project.
LONGEST_TEXT = 300
_CONTEXT = 40


@dataclass(frozen=True)
class Change:
    """`time` is ISO 8601 with its offset. `variable` is empty for the project, or for many.

    `before` and `after` word what changed. For bins, `strength` is their IV on either side.
    """

    time: str
    variable: str
    action: str
    before: str = ""
    after: str = ""
    strength: tuple[float, float] | None = None
    reason: str = ""

    @property
    def local_time(self) -> str:
        """To the minute, on the clock of whoever made the change."""
        return self.time[:16].replace("T", " ")


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"


def contrasted(before: str, after: str) -> tuple[str, str]:
    """Both shortened, in such a way that their first difference still shows."""
    alike = sum(takewhile(bool, map(str.__eq__, before, after)))
    if alike < LONGEST_TEXT - _CONTEXT or max(len(before), len(after)) <= LONGEST_TEXT:
        return shortened(before), shortened(after)
    was, becomes = (f"{text[:_CONTEXT]} … {text[alike - _CONTEXT :]}" for text in (before, after))
    return shortened(was), shortened(becomes)
