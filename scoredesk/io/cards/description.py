"""The description that ScoreDesk's own exports carry, so that they are read without being run.

It holds a digest of the code that it stands beside, so an export that was edited is never taken
for the card that it once was.
"""

import base64
import hashlib
import math
import re
import textwrap
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.numerals import read_numeral
from scoredesk.model.card import BASE_POINTS
from scoredesk.model.inherited import GivenCard

SHEET = "For importing"
ABOUT = "The same card, packed for ScoreDesk to import. It plays no part in scoring."
_TAG = "scoredesk-card-1"
_LINE = re.compile(rf"{_TAG} ([A-Za-z0-9+/=]+)")
_WIDTH, _LARGEST = 72, 1 << 26
_COMMENTS = {"sql": ("-- ", ""), "python": ("# ", ""), "pmml": ("<!-- ", " -->")}


@dataclass(frozen=True)
class _Packed:
    digest: str
    card: GivenCard


def describe(card: GivenCard, beside: str) -> list[str]:
    packed = zlib.compress(msgspec.json.encode(_Packed(_digest(beside), card), enc_hook=float))
    return [f"{_TAG} {line}" for line in textwrap.wrap(base64.b64encode(packed).decode(), _WIDTH)]


def with_description(code: str, format: str, card: GivenCard) -> str:
    opening, closing = _COMMENTS[format]
    lines = (ABOUT, *describe(card, _uncommented(code, opening)))
    return code + "\n" + "".join(f"{opening}{line}{closing}\n" for line in lines)


def is_described(text: str) -> bool:
    return bool(_LINE.search(text))


def code_of(text: str) -> str:
    """An export without its comments, which may change without changing any score."""
    marks = (opening for opening, _ in _COMMENTS.values() if f"\n{opening}{_TAG} " in text)
    return _uncommented(text, next(marks, "-- "))


def _uncommented(text: str, opening: str) -> str:
    # An XML comment can end within its line, so only our own are dropped there.
    rest = rf" (?:{_LINE.pattern}|{re.escape(ABOUT)}) -->\s*" if "<" in opening else ".*"
    return re.sub(rf"^{opening.strip()}{rest}$", "", text, flags=re.MULTILINE)


def described(text: str, beside: str) -> GivenCard | None:
    """None if what stands `beside` the description has been changed."""
    try:
        packed = base64.b64decode("".join(_LINE.findall(text)))
        found = msgspec.json.decode(zlib.decompressobj().decompress(packed, _LARGEST), type=_Packed)
    except (ValueError, zlib.error, RecursionError, msgspec.MsgspecError) as error:
        raise ScoreDeskError("The description of the card at its end is damaged.") from error
    return found.card if found.digest == _digest(beside) else None


def shows(card: GivenCard, rows: Sequence[tuple[str, str, str]]) -> bool:
    """Whether a sheet's variables, bins and points are still the card's."""
    own = [(BASE_POINTS, "", card.base_points)] if card.base_points else []
    own += [
        (one.name, one.bins.full_label(at), math.nan if points is None else points)
        for one in card.variables
        for at, points in enumerate(one.written.points)
    ]

    def letters(text: str) -> str:
        return "".join(filter(str.isprintable, "".join(text.split())))

    def same(row: tuple[str, str, str], name: str, label: str, points: float) -> bool:
        number = read_numeral(row[2], ".")
        alike = math.isnan(points) if number is None else math.isclose(number, points, abs_tol=1e-9)
        return alike and (letters(row[0]), letters(row[1])) == (letters(name), letters(label))

    return len(rows) == len(own) and all(
        same(row, *one) for row, one in zip(rows, own, strict=True)
    )


def _digest(text: str) -> str:
    """Line endings, and spaces before them, change when a file travels."""
    lines = filter(None, map(str.rstrip, text.splitlines()))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:32]
