"""A points table in CSV or a workbook, as optbinning, scorecardpy, toad or a person writes it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.numerals import read_numeral
from scoredesk.io.cards import labels, optbinning
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.grid import Grid
from scoredesk.io.cards.labels import Maker, Numerals
from scoredesk.io.cards.lines import Doubt, Draft, Holds, Line, Listing, StatedScale
from scoredesk.io.cards.scale import SETTINGS, direction_shown, scale_in_cells, scale_in_words
from scoredesk.io.cards.special_rows import SpecialRows
from scoredesk.io.cards.table_rows import Header, Row, key_of, rows_under
from scoredesk.model.card import NO_SCORE
from scoredesk.project.read_options import Misread

_CONSTANT = re.compile(
    r"(base|basis|basic|initial|start|starting) ?(points?|score)|base|intercept|constant|基础分"
)
_TOTAL = re.compile(r"(sub|grand |max(imum)? |min(imum)? )?(totals?|score|total score|sum)")
_Read = TypeVar("_Read")
# By column, the levels that the data has, where it holds text.
Levels = Mapping[str, frozenset[str]]


def read_points_table(grid: Grid, header: Header, choices: CardChoices, levels: Levels) -> Draft:
    rows = list(rows_under(grid, header))
    maker, numerals = _maker(header, rows), _numerals(grid, rows, choices)
    scale = scale_in_words(" ".join(map(" ".join, grid.rows[: header.row])))
    if scale == StatedScale():
        scale = scale_in_cells(grid.rows, numerals)
    by_variable, constants, skipped = _sorted_out(rows)
    if not by_variable:
        raise ScoreDeskError(f"There are no bins under the header in row {header.row + 1}.")
    points = {
        row.number: _at(row, _points, row.points, numerals)
        for row in (*constants, *(row for own in by_variable.values() for row in own))
    }
    doubts = [*map(Doubt, grid.notices)]
    if skipped:
        doubts.append(Doubt(f"These rows hold no bin, and were skipped: {', '.join(skipped)}."))
    special = SpecialRows(by_variable, points, maker, choices)
    listings = []
    for name, own in by_variable.items():
        known = levels.get(choices.names.get(name, name))
        as_text = known is not None or name in choices.categorical
        numeric = not as_text and _has_ranges(own, numerals, maker)
        lines = []
        for row in own:
            if (holds := special.holds(row, numeric=numeric)) is None and numeric:
                holds = _at(row, labels.among_numbers, row.label, numerals, maker)
            elif holds is None:
                holds = _at(row, labels.among_categories, row.label, maker, known or frozenset())
            lines.append(Line(row.place, holds, points[row.number]))
        if maker is Maker.PERSON and not numeric:
            lines = list(_as_people_list(own, lines, doubts, sure=known is not None))
        if numeric and any("%" in row.label.replace("%,%", "") for row in own):
            doubts.append(Doubt(f"In {name!r}, 30% is 0.3: its column must hold 30% or 0.3."))
        listings.append(Listing(name, numeric, tuple(lines)))
    doubts += special.doubts
    if maker is Maker.OPTBINNING:
        doubts += optbinning.doubts(by_variable, listings, choices)
    if scale.higher_is_riskier is None:
        shown = direction_shown(by_variable.values(), points)
        scale = replace(scale, higher_is_riskier=shown)
    constant, scale = _constant(constants, points, scale, choices)
    return Draft(maker.value, tuple(listings), constant, scale, tuple(doubts))


def _at(row: Row, read: Callable[..., _Read], *given: object) -> _Read:
    """Any fault in reading a cell names its row."""
    where = f"In {row.variable!r}, {row.place}" if row.variable else row.place.capitalize()
    try:
        return read(*given)
    except Misread as error:
        raise Misread(f"{where}: {error.cause}", error.option) from error
    except ScoreDeskError as error:
        cause = str(error)
        raise ScoreDeskError(f"{where}: {cause[0].lower()}{cause[1:]}") from error


def _maker(header: Header, rows: Sequence[Row]) -> Maker:
    written = {row.label for row in rows}
    if any(row.variable == "basepoints" for row in rows) or any("%,%" in one for one in written):
        # A person may add a row by hand, in words that the tool would not use.
        by_hand = any(re.fullmatch(r"[<>]=? ?[\d.]+|[\d.]+\+", one) for one in written)
        in_brackets = any(re.match(r"[\[(] ?-inf", one, re.IGNORECASE) for one in written)
        return Maker.PERSON if by_hand and not in_brackets else Maker.SCORECARDPY
    if any(one.endswith("(missing)") for one in written) and "woe" in header.words:
        return Maker.SCOREDESK
    if "Missing" in written and any(re.match(r"\(-inf, .*\)$|\['|<\w+>", one) for one in written):
        bins = (one for one in written if any(map(str.isdigit, one)) and one[0] not in "([<")
        if "bin id" in header.words or ("Special" in written and not any(bins)):
            return Maker.OPTBINNING
    if "bin id" in header.words and "js" in header.words:
        return Maker.OPTBINNING
    if any(one.startswith("[-inf ~ ") for one in written):
        return Maker.TOAD
    return Maker.PERSON


def _numerals(grid: Grid, rows: Sequence[Row], choices: CardChoices) -> Numerals:
    # A sheet's own numbers come with a point, whatever its labels have.
    cells = [row.points for row in rows] if grid.separator else []
    cells += [one for row in rows for one in re.findall(r"\d[\d.,]*\d", row.label.split("[")[0])]
    mark = choices.decimal or Numerals.mark_shown(cells)
    return Numerals(mark, commas_may_be_decimal=grid.separator == ";")


def _points(cell: str, numerals: Numerals) -> float | None:
    if cell.lower() == NO_SCORE:
        return None
    if not cell:
        raise ScoreDeskError("It has no points.")
    # No card has thousands marks in its points unless it has shown which mark is which.
    points = replace(numerals, mark=numerals.mark or ".").read(cell)
    if "," in cell and numerals.mark is None:
        points = numerals.read(cell)
    if points is None or "%" in cell or not math.isfinite(points):
        raise ScoreDeskError(f"Its points, {cell!r}, are not a number.")
    return points


def _sorted_out(rows: Sequence[Row]) -> tuple[dict[str, list[Row]], list[Row], list[str]]:
    """The bins by variable, the rows of base points, and the numbers of the rows of neither."""
    by_variable: dict[str, list[Row]] = {}
    constants, skipped = [], []
    for row in rows:
        name, label = key_of(row.variable) if row.named else "", key_of(row.label)
        nothing = label in ("", "na", "nan", "n a", "all", name)
        if (_CONSTANT.fullmatch(name) and nothing) or (_CONSTANT.fullmatch(label) and not name):
            constants.append(row)
        elif any(setting.fullmatch(name) for setting in SETTINGS.values()) and (
            nothing or not row.points
        ):
            continue
        elif (_TOTAL.fullmatch(name) and nothing) or label in ("total", "totals", "subtotal"):
            skipped.append(str(row.number))
        elif row.label and row.variable:
            by_variable.setdefault(row.variable, []).append(row)
        elif row.points or row.label:
            lacks = "variable" if row.label else "bin. For blanks, write Missing"
            raise ScoreDeskError(f"{row.place.capitalize()} names no {lacks}.")
        elif re.match(r"[-\d<>\[(≤≥]", row.variable) and len(row.variable) < 20:
            raise ScoreDeskError(f"Row {row.number:,} ({row.variable!r}) has no points.")
    return by_variable, constants, skipped


def _has_ranges(rows: Sequence[Row], numerals: Numerals, maker: Maker) -> bool:
    return any(
        _at(row, labels.read_range, part, numerals, maker)
        for row in rows
        for part in _at(row, labels.parts_of_numbers, row.label, numerals, maker)
    )


def _as_people_list(
    rows: Sequence[Row], lines: Sequence[Line], doubts: list[Doubt], *, sure: bool
) -> Iterator[Line]:
    """`Other` takes the rest; and a comma may be part of a level, as in `yes, registered`."""
    has_rest = any(line.holds.other for line in lines)
    for row, line in zip(rows, lines, strict=True):
        holds = line.holds
        likely = [level for level in holds.levels if level.lower() in labels.LIKELY_OTHER]
        if likely and not has_rest:
            has_rest, holds = True, holds | Holds(other=True)
            text = f"In {row.variable!r}, {listed(likely)} takes every value that is not listed."
            doubts.append(Doubt(text))
        numbered = all(read_numeral(level, ".") is not None for level in holds.levels)
        phrase = len(holds.levels) == 2 and row.label == ", ".join(holds.levels) and not numbered
        if (
            phrase
            and not sure
            and (
                " " in "".join(holds.levels)
                or holds.levels[1].islower() > holds.levels[0].islower()
            )
        ):
            holds |= Holds(levels=(row.label,))
        yield replace(line, holds=holds)


def _constant(
    rows: Sequence[Row],
    points: Mapping[int, float | None],
    scale: StatedScale,
    choices: CardChoices,
) -> tuple[float | None, StatedScale]:
    """People say "base points" both of a constant and of the score at the base odds."""
    if len(rows) > 1:
        raise ScoreDeskError(f"Rows {rows[0].number} and {rows[1].number} both give base points.")
    constant = points[rows[0].number] if rows else None
    anchors = scale.base_odds is not None or scale.pdo is not None
    if constant is not None and constant == scale.base_points and not anchors:
        return constant, replace(scale, base_points=None)
    either = scale.base_points is not None and (constant == scale.base_points or not anchors)
    if either and choices.constant is None:
        raise Misread(
            f"The base points, {scale.base_points:g}, may be added to every score or may only be "
            "the score at the base odds. Say what is added to every score: 0 if nothing is.",
            "constant",
        )
    return (None if either else constant), scale
