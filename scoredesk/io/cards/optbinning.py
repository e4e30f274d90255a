"""What a table of optbinning leaves out of the card that it was printed from."""

import re
from collections.abc import Iterator, Mapping, Sequence

from scoredesk.core.errors import listed
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.lines import Doubt, Listing
from scoredesk.io.cards.table_rows import Row
from scoredesk.project.read_options import Misread

_USUAL_DIGITS = 2


def doubts(
    by_variable: Mapping[str, Sequence[Row]], listings: Sequence[Listing], choices: CardChoices
) -> Iterator[Doubt]:
    least = {min(line.points or 0 for line in one.lines) for one in listings}
    if least == {0} and len(listings) > 1 and choices.constant is None:
        raise Misread(
            "Every variable's points start at 0, as with optbinning's intercept_based=True, whose "
            "table leaves out the intercept. Give the card's intercept_, or 0 if it has none.",
            "constant",
        )
    if rounded := [one.name for one in listings if one.numeric and _rounded(by_variable[one.name])]:
        yield Doubt(
            f"optbinning prints edges to {_USUAL_DIGITS} decimals but scores on unrounded ones, "
            f"so a value beside an edge of {listed(rounded, 4)} may score differently there. For "
            "its exact scores, fit with show_digits=8 and save the table again."
        )


def _rounded(rows: Sequence[Row]) -> bool:
    """Its edges lie halfway between values, so those of whole numbers end in .50 or .00."""
    decimals = {found for row in rows for found in re.findall(r"\.(\d+)", row.label)}
    return all(len(one) <= _USUAL_DIGITS for one in decimals) and not decimals <= {"50", "00"}
