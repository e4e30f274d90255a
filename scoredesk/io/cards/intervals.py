"""A variable's ranges, laid end to end: its gaps and overlaps are settled, or refused."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scoredesk.core.bins import write_interval
from scoredesk.core.codes import Code
from scoredesk.core.decimals import closed_edge, just_above, write_cut
from scoredesk.io.cards.choices import CardChoices, Closed, Ends, Gaps
from scoredesk.io.cards.lines import Line, Listing, Range, fault
from scoredesk.project.read_options import Misread


@dataclass(frozen=True)
class Piece:
    """An interval, and the line that gives its points; None if no line does."""

    range: Range
    line: Line | None


@dataclass(frozen=True)
class Laid:
    """`pieces` cover every number. `left_open` names the choices that bear on them."""

    pieces: list[Piece]
    special: list[tuple[Code, Line]]
    left_open: set[str]


def lay_out(listing: Listing, choices: CardChoices) -> Laid:
    pieces, special = _ranges_and_codes(listing)
    rest = next((line for line in listing.lines if line.holds.other), None)
    laid, left_open = pieces[:1], set[str]()
    for piece in pieces[1:]:
        last = laid.pop()
        if last.range.end > piece.range.start:
            left_open.add("closed")
            laid += _parted(listing.name, last, piece, choices.closed)
        elif last.range.end == piece.range.start:
            laid += last, piece
        elif rest and not _adjoin(last.range, piece.range):
            laid += last, Piece(Range(last.range.end, piece.range.start), rest), piece
        else:
            left_open.add("gaps")
            laid += _bridged(listing.name, last, piece, choices.gaps)
    start, end = laid[0].range.start, laid[-1].range.end
    if (start, end) != (-math.inf, math.inf) and not rest:
        left_open.add("ends")
        if choices.ends is Ends.NEAREST:
            laid[0] = _moved(laid[0], start=-math.inf)
            laid[-1] = _moved(laid[-1], end=math.inf)
            return Laid(laid, special, left_open)
    below = [Piece(Range(end=start), rest)] if start > -math.inf else []
    above = [Piece(Range(start=end), rest)] if end < math.inf else []
    return Laid([*below, *laid, *above], special, left_open)


def _moved(piece: Piece, **edges: float) -> Piece:
    return Piece(replace(piece.range, **edges), piece.line)


def _ranges_and_codes(listing: Listing) -> tuple[list[Piece], list[tuple[Code, Line]]]:
    """A number alone is a range if it carries on from one, as in 0, 1, 2-3. Else it is a code."""
    lines = listing.lines
    pieces = [Piece(one, line) for line in lines for one in line.holds.ranges]
    special = [(code, line) for line in lines for code in line.holds.special]
    alone = [(one, line) for line in lines for one in line.holds.numbers]
    for one, line in alone:
        for piece in pieces:
            if -math.inf < piece.range.start <= one.start < piece.range.end < math.inf:
                raise fault(listing.name, line.place, f"is also within {_place(piece)}.")
    for rising in (True, False):
        for one, line in sorted(alone, key=lambda pair: pair[0].start, reverse=not rising):
            ranges = [piece.range for piece in pieces]
            inside = any(other.start <= one.start < other.end for other in ranges)
            if not inside and any(_adjoin(other, one) or _adjoin(one, other) for other in ranges):
                pieces.append(Piece(one, line))
                alone.remove((one, line))
    special += [(one.start, line) for one, line in alone]
    return sorted(pieces, key=lambda piece: (piece.range.start, piece.range.end)), special


def _adjoin(lower: Range, upper: Range) -> bool:
    """Whether no number lies between them that is written as they are: 25-34 and 35-44."""
    if lower.end >= upper.start:
        return lower.end == upper.start
    last = math.nextafter(lower.end, -math.inf)
    step = min(filter(None, (lower.step, upper.step)), default=0.0)
    both_closed = closed_edge(lower.end) is not None and closed_edge(upper.start) is None
    return both_closed and upper.start - last <= step * (1 + 1e-6)


def _parted(name: str, last: Piece, piece: Piece, closed: Closed | None) -> Iterator[Piece]:
    edge = piece.range.start
    if (
        last.range.end != just_above(edge)
        or last.range.start == edge
        or piece.range.end == last.range.end
    ):
        shared = write_interval(edge, min(last.range.end, piece.range.end))
        raise fault(name, _place(last), f"and {_place(piece)} overlap: both hold {shared}.")
    if closed is None:
        raise Misread(
            f"In {name!r}, {write_cut(edge)} is in both {_place(last)} and {_place(piece)}. Say "
            "whether the ranges are closed on the left, as [a, b), or on the right, as (a, b].",
            "closed",
        )
    cut = edge if closed is Closed.LEFT else just_above(edge)
    yield _moved(last, end=cut)
    yield _moved(piece, start=cut)


def _bridged(name: str, last: Piece, piece: Piece, gaps: Gaps | None) -> tuple[Piece, ...]:
    start, end = last.range.end, piece.range.start
    if gaps is Gaps.LOWER:
        return _moved(last, end=end), piece
    if gaps is Gaps.UPPER:
        return last, _moved(piece, start=start)
    if gaps is None and not _adjoin(last.range, piece.range):
        raise Misread(
            f"In {name!r}, no row holds {write_interval(start, end)}, between {_place(last)} and "
            f"{_place(piece)}. Mend the file, or say what such numbers get.",
            "gaps",
        )
    return last, Piece(Range(start, end), None), piece


def _place(piece: Piece) -> str:
    assert piece.line is not None
    return piece.line.place
