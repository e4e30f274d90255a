"""What a card's points stand for: as its file states it, or as the analyst does."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from scoredesk.core.decimals import last_place
from scoredesk.core.model_settings import MOST_WRITTEN_DECIMALS, Scaling
from scoredesk.core.numerals import read_numeral
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.labels import Numerals
from scoredesk.io.cards.lines import Doubt, StatedScale
from scoredesk.io.cards.table_rows import Row, key_of
from scoredesk.project.read_options import Misread

SETTINGS = {
    "base_points": re.compile(r"(base|target|reference|anchor) (points|score)|points0"),
    "base_odds": re.compile(r"(base|target|reference|anchor) odds|odds"),
    "pdo": re.compile(r"pdo|points to double( the)? odds( pdo)?"),
}
# As ScoreDesk's own exports put it.
_SENTENCE = re.compile(
    r"(-?[\d.e+]+) points stand for odds of ([\d.e+-]+) good to one bad, and ([\d.e+-]*\d) "
    r"(more|fewer) double"
)
_PARTS = ("base_points", "base_odds", "pdo")
# Of the pairs of a variable's bins, so many must agree for the bad rates to show the direction.
_CLEAR_MAJORITY = 0.75
# Without a scale, the range of scores is taken for so many doublings, which no output shows.
_DOUBLINGS = 12


def scale_in_words(text: str) -> StatedScale:
    if (found := _SENTENCE.search(" ".join(text.split()))) is None:
        return StatedScale()
    base, odds, pdo = (read_numeral(one, ".") for one in found.groups()[:3])
    return StatedScale(base, odds, pdo, found[4] == "fewer")


def scale_in_cells(rows: Iterable[Sequence[str]], numerals: Numerals) -> StatedScale:
    """Settings such as `PDO, 20` or `Base odds: 50:1`, in any cells."""
    found: dict[str, float] = {}
    for cells in rows:
        filled = [cell.strip() for cell in cells if cell.strip()]
        for cell, beside in zip(filled, [*filled[1:], ""], strict=False):
            name, _, within = cell.replace("=", ":").partition(":")
            part = next((p for p, words in SETTINGS.items() if words.fullmatch(key_of(name))), None)
            if part and part not in found:
                value = re.sub(r" ?(:|to) ?1$", "", within.strip() or beside)
                if (number := numerals.read(value)) is not None:
                    found[part] = number
    # Odds under 1 may be of bad to good, as scorecardpy's are, so they state nothing for sure.
    odds = found.get("base_odds", 0)
    return StatedScale(found.get("base_points"), odds if odds >= 1 else None, found.get("pdo"))


def direction_shown(
    variables: Iterable[Sequence[Row]], points: Mapping[int, float | None]
) -> bool | None:
    """Whether points rise with the bad rates that the table gives; None if that is not plain."""
    rising = []
    for rows in variables:
        rated = [
            (rate, points[row.number] or 0)
            for row in rows[:50]
            if (rate := read_numeral(row.rate, ".", either_mark=True))
        ]
        steps = ((one[0] - other[0]) * (one[1] - other[1]) for one, other in combinations(rated, 2))
        rising += [step > 0 for step in steps if step]
    share = sum(rising) / len(rising) if rising else 0.5
    return share > 0.5 if max(share, 1 - share) >= _CLEAR_MAJORITY else None


def is_riskier(stated: StatedScale, choices: CardChoices, doubts: list[Doubt]) -> bool:
    said = choices.higher_is_riskier
    if stated.higher_is_riskier is None:
        text = (
            "The file does not say if a higher score is safer. Unless you say, it is taken to be."
        )
        doubts.append(Doubt(text, "higher_is_riskier", settled=said is not None))
    return bool(stated.higher_is_riskier) if said is None else said


def decimals_for(points: Iterable[float]) -> int:
    return int(min(max(0, *(-last_place(one) for one in points)), MOST_WRITTEN_DECIMALS))


def scaling_for(
    stated: StatedScale,
    choices: CardChoices,
    plain: Scaling,
    ends: tuple[float, float],
    doubts: list[Doubt],
) -> Scaling:
    """`plain` has the card's decimals and direction, and `ends` are its extreme scores."""
    said = {part: value for part in _PARTS if (value := getattr(choices, part)) is not None}
    parts: dict[str, Any] = {
        part: value for part in _PARTS if (value := getattr(stated, part)) is not None
    }
    if len(parts) < len(_PARTS):
        text = "The file does not say what odds a score stands for, so it gives no probability."
        doubts.append(Doubt(text, "pdo", settled=bool(said)))
    parts |= said
    if len(parts) == len(_PARTS):
        return replace(plain, **parts)
    if said:
        lacking = next(part for part in _PARTS if part not in parts)
        raise Misread("A scale needs all three of base points, base odds and PDO.", lacking)
    low, high = ends
    pdo = max((high - low) / _DOUBLINGS, 1e-3)
    return replace(plain, base_points=(low + high) / 2, base_odds=1.0, pdo=pdo, gives_odds=False)
