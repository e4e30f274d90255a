"""The change log's entries: who reads a report can see what was decided, and why."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_number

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


def change_of_bins(variable: str, action: str, before: Binning, after: Binning) -> Change:
    texts = (_described(before.bins, after.bins), _described(after.bins, before.bins))
    return Change(now(), variable, action, *texts, (before.tally.strength, after.tally.strength))


def _described(bins: Bins, other: Bins) -> str:
    """The cuts and whatever is placed with them; or the groups that `other` does not have."""
    if bins.numeric:
        cuts = ", ".join(map(write_number, bins.cuts)) or "no cuts"
        shared = {home for home in bins.homes if home < bins.regular or bins.homes.count(home) > 1}
        parts = [cuts, *map(bins.full_label, sorted(shared))]
    else:
        unchanged = set(map(other.contents, range(other.size)))
        changed = (at for at in range(bins.size) if bins.contents(at) not in unchanged)
        parts = list(map(bins.full_label, changed))
    return shortened("; ".join(parts))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"


def contrasted(before: str, after: str) -> tuple[str, str]:
    """Both shortened, in such a way that their first difference still shows."""
    alike = sum(takewhile(bool, map(str.__eq__, before, after)))
    if alike < LONGEST_TEXT - _CONTEXT or max(len(before), len(after)) <= LONGEST_TEXT:
        return shortened(before), shortened(after)
    was, becomes = (f"{text[:_CONTEXT]} … {text[alike - _CONTEXT :]}" for text in (before, after))
    return shortened(was), shortened(becomes)
