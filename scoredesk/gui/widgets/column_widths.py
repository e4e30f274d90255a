"""Sharing a table's width among its columns, so that nothing is cut short beside empty space."""

from collections.abc import Sequence
from typing import NamedTuple

# In digits: the least for a column that takes what is left, and the most for text in a table
# that scrolls sideways in any case.
_NARROWEST, _WIDEST = 10, 40


class Claim(NamedTuple):
    """In pixels: what a column has when its contents are short, and what they need.

    A `firm` one holds numbers, which are never cut short. One that `stretches` takes what is left.
    A column of text gives up its `unused` pixels where another's text would be cut short.
    """

    usual: int
    needed: int
    firm: bool = False
    stretches: bool = False
    unused: int = 0


def share_width(claims: Sequence[Claim], room: int, digit: int) -> list[int]:
    widths = [_least(claim, digit) for claim in claims]
    lacking = (
        sum(max(width, claim.needed) for width, claim in zip(widths, claims, strict=True)) - room
    )
    for at, claim in enumerate(claims):
        given_up = 0 if claim.firm else min(claim.unused, max(lacking, 0))
        widths[at] -= given_up
        lacking -= given_up
    spare = room - sum(widths)
    if spare < 0:
        return [
            max(width, min(claim.needed, _WIDEST * digit, room // 2))
            for width, claim in zip(widths, claims, strict=True)
        ]
    # The smallest wants are met first, and those that cannot be met share what is left equally.
    wants = sorted((claim.needed - widths[at], at) for at, claim in enumerate(claims))
    wants = [(want, at) for want, at in wants if want > 0]
    for served, (want, at) in enumerate(wants):
        given = min(want, spare // (len(wants) - served))
        widths[at] += given
        spare -= given
    stretching = [at for at, claim in enumerate(claims) if claim.stretches]
    numbers = [at for at, claim in enumerate(claims) if claim.firm]
    if numbers and len(stretching) == 1 and stretching[0] < numbers[-1]:
        # In a wide window the figures spread out, or they would lie far from their row's name.
        steps = (spare - _WIDEST // 2 * digit) // (len(numbers) * 2 * digit)
        for at in numbers:
            widths[at] += 2 * digit * min(max(steps, 0), 4)
        spare = room - sum(widths)
    for served, at in enumerate(stretching):
        given = spare // (len(stretching) - served)
        widths[at] += given
        spare -= given
    return widths


def _least(claim: Claim, digit: int) -> int:
    if claim.firm:
        return max(claim.usual, claim.needed)
    return max(claim.usual, min(claim.needed, _NARROWEST * digit) if claim.stretches else 0)
