"""Rows such as optbinning's `Special`, which have points but do not say for which values."""

from collections.abc import Mapping, Sequence

from scoredesk.core.codes import code_name, codes_for
from scoredesk.core.errors import listed
from scoredesk.io.cards.choices import EVERY, CardChoices
from scoredesk.io.cards.labels import Maker
from scoredesk.io.cards.lines import Doubt, Holds
from scoredesk.io.cards.table_rows import Row, key_of
from scoredesk.project.read_options import Misread

_PLAIN = ("special", "specials", "special codes", "special values", "special code", "special value")
_NO_CODES = ((), ("none",))


class SpecialRows:
    def __init__(
        self,
        by_variable: Mapping[str, Sequence[Row]],
        points: Mapping[int, float | None],
        maker: Maker,
        choices: CardChoices,
    ) -> None:
        self._maker, self._given, self._points = maker, choices.special, points
        self._rows = [row for rows in by_variable.values() for row in rows if self._is_special(row)]
        # optbinning gives every bin without rows the same points, whatever its variable.
        own = [points[row.number] for row in self._rows]
        self._neutral = max(own, key=own.count, default=None)
        known = {EVERY, *by_variable, *(row.label for rows in by_variable.values() for row in rows)}
        if strangers := sorted(self._given.keys() - known):
            cause = (
                f"There are special codes for {listed(strangers)}, which the card does not have."
            )
            raise Misread(cause, "special")

    def _is_special(self, row: Row) -> bool:
        if self._maker is Maker.OPTBINNING:
            return row.label != "Missing" and row.label[0] not in "([<"
        by_hand = self._maker is Maker.PERSON
        return by_hand and (key_of(row.label) in _PLAIN or row.label in self._given)

    def holds(self, row: Row, *, numeric: bool) -> Holds | None:
        """None for a row whose label speaks for itself."""
        if not self._is_special(row):
            return None
        plain = key_of(row.label) in _PLAIN
        keys = (row.variable, row.label, EVERY) if plain else (row.label,)
        key = next((key for key in keys if key in self._given), None)
        if key is not None and self._given[key] in _NO_CODES:
            return Holds()
        if key is not None:
            codes = codes_for(self._given[key], numeric=numeric)
            return Holds(special=codes) if numeric else Holds(levels=tuple(map(code_name, codes)))
        if self._maker is Maker.PERSON and not numeric:
            return None
        if not plain or self._is_used(row):
            how = "" if plain else f", as {row.label}=CODES"
            raise Misread(
                f"In {row.variable!r}, {row.place} has points for special codes, but the file does "
                f"not say which values those are. Name them{how}.",
                "special",
            )
        if not row.count:
            # A code earns an empty bin's points by default, so the points cannot show its use.
            raise Misread(
                f"The table has no counts to show whether {row.variable!r} had special codes. "
                "Name the card's codes, or say none.",
                "special",
            )
        return Holds()

    def _is_used(self, row: Row) -> bool:
        if self._maker is not Maker.OPTBINNING:
            return True
        if row.count:
            return bool(row.count.strip("0.,"))
        mine, usual = self._points[row.number] or 0, self._neutral or 0
        # Rounding to a range, and taking out an intercept, move each variable's points apart.
        whole = all(not (points or 0) % 1 for points in self._points.values())
        return not (whole or 0 in self._points.values()) and abs(mine - usual) > 1e-6

    @property
    def doubts(self) -> list[Doubt]:
        return [Doubt("", "special", settled=True)] if self._given else []
