"""A master scale as someone types it, or pastes it from a spreadsheet."""

import re
from collections.abc import Sequence
from decimal import Decimal

from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import (
    MOST_GRADES,
    Edges,
    MasterScale,
    check_edge,
    check_order,
    numbered,
)
from scoredesk.core.model_settings import Scaling

LONGEST_TEXT = 20_000
_NO_EDGE = ("", "-", "–", "—")
_COMPARISON = "<>≤≥= "


def read_edge(text: str, by: Edges) -> float:
    """A score; or a PD, as a fraction or with a percent sign."""
    text = text.strip().lstrip(_COMPARISON)
    if not text.endswith("%"):
        return read_number(text)
    if by is Edges.SCORE:
        raise ScoreDeskError(f"{text!r} is a PD, but these edges are scores.")
    return float(Decimal(repr(read_number(text[:-1]))) / 100)


def scale_of(
    names: Sequence[str] | None, edges: Sequence[float], by: Edges, scaling: Scaling
) -> MasterScale:
    """From edges that run from the safest grade. Without names, they may be in any order."""
    if by is Edges.PD:  # the ends of the whole scale lie between no two grades
        edges = [edge for edge in edges if edge not in (0, 1)]
    for edge in edges:
        check_edge(edge, by)
    if names is None:
        rising = by is Edges.PD or scaling.higher_is_riskier
        names, edges = numbered(len(edges) + 1), sorted(edges, reverse=not rising)
    check_order(names, edges, by, scaling)
    return MasterScale(tuple(names), tuple(edges), by)


def read_scale(text: str, scaling: Scaling, by: Edges | None = None) -> MasterScale:
    """A line for each grade, with its name and its edge; or nothing but the edges.

    The riskiest grade needs no edge, and may come first or last. With two numbers, a line gives
    the grade's range. Unless told, edges are PDs if any has a percent sign or all are fractions.
    """
    lines = _cells(text)
    named = any(len(cells) > 1 for cells in lines)
    texts = [cell for cells in lines for cell in cells[named:] if cell not in _NO_EDGE]
    by = _kind_of(texts, by)
    if not named:
        return scale_of(None, [read_edge(one, by) for one in texts], by, scaling)
    return scale_of_grades([(cells[0], _numbers(cells, by)) for cells in lines], by, scaling)


def scale_of_grades(
    grades: Sequence[tuple[str, list[float]]], by: Edges, scaling: Scaling
) -> MasterScale:
    """From each grade's name, with its edge or the ends of its range."""
    riskier = 1 if by is Edges.PD else -scaling.sign
    given = [max(riskier * number for number in numbers) for _, numbers in grades if numbers]
    if not given:
        raise ScoreDeskError("Give an edge for every grade but the riskiest.")
    if not grades[0][1] or (grades[-1][1] and given[0] > given[-1]):
        grades = grades[::-1]
    edges = []
    for at, (name, numbers) in enumerate(grades[:-1]):
        if not numbers:
            raise ScoreDeskError(f"Grade {name!r} has no edge. Only the riskiest may lack one.")
        edges.append(riskier * max(riskier * number for number in numbers) + 0.0)
        _check_meets(name, edges[-1], grades[at + 1], by, scaling)
    _check_last(*grades[-1], by)
    return scale_of([name for name, _ in grades], edges, by, scaling)


def write_scale(scale: MasterScale) -> str:
    """As `read_scale` reads it."""
    edges = [*map(scale.by.write, scale.edges), ""]
    return "\n".join(f"{name}\t{edge}" for name, edge in zip(scale.names, edges, strict=True))


def _cells(text: str) -> list[list[str]]:
    if len(text) > LONGEST_TEXT:
        raise ScoreDeskError(f"That is too long for a scale of at most {MOST_GRADES} grades.")
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        raise ScoreDeskError("Give each grade's name and edge, such as: A 0.5%, B 2%, C")
    if len(lines) == 1:
        between = next((one for one in (r";|,\s", ",") if re.search(one, text)), r"\s+")
        lines = re.split(between, re.sub(r"\s+%", "%", lines[0].strip()))
    whole = "\n".join(lines)
    separator = next((one for one in "\t;" if one in whole), None)
    if separator is None and re.search(r"(?m)^[^\s,]*[^\d\s,][^\s,]*,|,\s|,.*\.\d|,$", whole):
        separator = ","
    found = [_split(line, separator) for line in lines]
    if separator is None and len(found) > 1 and len({cells[0] for cells in found}) == 1:
        found = [[" ".join(cells[:2]), *cells[2:]] for cells in found]  # Grade 1, Grade 2
    titled = len(found[0]) > 1 and not any(
        cell in _NO_EDGE or re.search(r"\d", cell) for cell in found[0][1:]
    )
    return found[1:] if titled and len(found) > 1 else found


def _split(line: str, separator: str | None) -> list[str]:
    if separator is not None:
        return [" ".join(cell.strip().strip('"').split()) for cell in line.split(separator)]
    words = re.sub(r"([<>≤≥=])\s+", r"\1", re.sub(r"\s+%", "%", line)).split()
    # A name may hold spaces, and the numbers follow it.
    numeric = [bool(re.fullmatch(r"[<>≤≥=]*[-+−]?[\d.,]+(e-?\d+)?%?", word)) for word in words]
    start = len(words)
    while start > 1 and numeric[start - 1]:
        start -= 1
    return [" ".join(words[:start]), *words[start:]]


def _kind_of(texts: Sequence[str], told: Edges | None) -> Edges:
    plain = [read_edge(text, Edges.SCORE) for text in texts if not text.endswith("%")]
    if len(plain) == len(texts):
        return told or evident_kind(plain)
    if any(plain):  # 0.5 among percentages is more likely 0.5% than a half
        raise ScoreDeskError("Give every edge a percent sign, or none.")
    return told or Edges.PD


def evident_kind(edges: Sequence[float]) -> Edges:
    return Edges.PD if all(0 <= edge <= 1 for edge in edges) else Edges.SCORE


def _numbers(cells: Sequence[str], by: Edges) -> list[float]:
    try:
        numbers = [read_edge(cell, by) for cell in cells[1:] if cell not in _NO_EDGE]
    except ScoreDeskError as error:
        raise ScoreDeskError(f"Grade {cells[0]!r}: {error}") from error
    if len(numbers) > 2:
        raise ScoreDeskError(f"Grade {cells[0]!r}: give its edge or its range, and nothing more.")
    return numbers


def _check_meets(
    name: str, edge: float, riskier: tuple[str, list[float]], by: Edges, scaling: Scaling
) -> None:
    """Where ranges are given, a gap or an overlap would have to be guessed at."""
    other, ends = riskier
    if len(ends) < 2:
        return
    if by is Edges.PD:
        meets = min(ends) == edge
    else:
        gap = scaling.sign * edge - max(scaling.sign * end for end in ends)
        meets = -1e-9 < gap < 10.0**-scaling.decimals + 1e-9
    if not meets:
        raise ScoreDeskError(f"The ranges of grades {name!r} and {other!r} do not meet.")


def _check_last(name: str, numbers: Sequence[float], by: Edges) -> None:
    """A PD on the last line suggests that the column holds each grade's middle, or its start."""
    if by is Edges.PD and len(numbers) == 1 and numbers[0] != 1:
        raise ScoreDeskError(
            f"Give the PD at which each grade ends. The riskiest, {name!r}, ends at 100%."
        )
