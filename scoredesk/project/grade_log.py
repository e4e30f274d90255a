"""The change log's entry for a step that changes the rating grades."""

from collections.abc import Iterator

from scoredesk.core.master_scale import MasterScale
from scoredesk.project.log_entry import Change, now, shortened


def of_grades(old: MasterScale | None, new: MasterScale | None, action: str) -> Iterator[Change]:
    if old != new:
        yield Change(now(), "", action, _described(old, new), _described(new, old))


def _described(scale: MasterScale | None, other: MasterScale | None) -> str:
    """The grades that `other` does not have, since a whole scale may be too long to show."""
    if scale is None:
        return "no grades"
    same = set(other.in_words) if other else set()
    own = ", ".join(grade for grade in scale.in_words if grade not in same)
    return shortened(f"{len(scale.names)} grades by {scale.by.in_words}: {own}".rstrip(": "))
