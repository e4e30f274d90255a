"""The change log's entries for exclusions: one for each that is added, edited, removed or moved."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from scoredesk.core.exclusion import Exclusion
from scoredesk.project.log_entry import Change, now, shortened


def of_exclusions(
    before: Sequence[Exclusion], after: Sequence[Exclusion], action: str
) -> Iterator[Change]:
    gone = [f"exclusion {one}" for one in before if one not in after]
    new = [f"exclusion {one}" for one in after if one not in before]
    for was, becomes in zip_longest(gone, new, fillvalue=""):
        yield Change(now(), "", action, shortened(was), shortened(becomes))
    orders = (
        "exclusions in the order " + "; ".join(one.name for one in own if one in other)
        for own, other in ((before, after), (after, before))
    )
    was, becomes = orders
    if was != becomes:
        yield Change(now(), "", action, shortened(was), shortened(becomes))
