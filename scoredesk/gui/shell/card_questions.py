"""The questions that a card's file leaves open. Only those that it does leave open are shown."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from scoredesk.core.codes import read_codes
from scoredesk.gui.pages.model.inherited import SCALE
from scoredesk.gui.widgets.fields import Choice, Number, Text
from scoredesk.gui.widgets.layout import add_field, form
from scoredesk.io.cards.choices import EVERY, Closed, Ends, Gaps, Gets

_NO_SCORE = "No score"
_GETS = {None: "Not said: no score", Gets.NONE: _NO_SCORE, Gets.WORST: "The worst points"}
_CHOICES: dict[str, tuple[str, dict[Any, str], str]] = {
    "blank": (
        "A blank gets",
        {**_GETS, 0.0: "0 points"},
        "Where the card does not say. For one variable, type its points in the table.",
    ),
    "unlisted": (
        "An unlisted value",
        {**_GETS, Gets.BLANK: "A blank's points", 0.0: "0 points"},
        "A category that the card does not list. For one variable, type its points in the table.",
    ),
    "gaps": (
        "Between ranges",
        {
            None: "Not said",
            Gaps.NONE: _NO_SCORE,
            Gaps.LOWER: "The lower range",
            Gaps.UPPER: "The upper range",
        },
        "What a number gets that lies between two ranges, like 34.5 between 25-34 and 35-44.",
    ),
    "ends": (
        "Outside the ranges",
        {None: "Not said: no score", Ends.NONE: _NO_SCORE, Ends.NEAREST: "The nearest range"},
        "What a number gets that is below the first range or above the last.",
    ),
    "closed": (
        "A shared edge is in",
        {None: "Not said", Closed.LEFT: "The upper range", Closed.RIGHT: "The lower range"},
        "Whether 35 belongs to 25-35 or to 35-45.",
    ),
    "higher_is_riskier": (
        "A higher score is",
        {None: "Not said: safer", False: "Safer", True: "Riskier"},
        "Reasons, decisions and the Gini rest on this. Scores do not.",
    ),
    "decimal": (
        "Decimal mark",
        {None: "Not said", ".": "A point", ",": "A comma"},
        "Whether 1.250 is a little over one, or over a thousand.",
    ),
}
_NUMBERS = {"constant": ("Added to all scores", -1e5, "Such as optbinning's intercept_."), **SCALE}


class CardQuestions(QWidget):
    """`answers` are keywords for `CardChoices.given`."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed, self._form = changed, form({})
        self.answers: dict[str, Any] = {"blank": {}, "unlisted": {}, "names": {}}
        self.fields: dict[str, QWidget] = {}
        self.columns: dict[str, Choice] = {}
        tip = "The codes of the row Special, or none. For named rows: no file = -9; no trades = -8"
        self._add(
            "special", "Special codes", Text("Such as -9, -8, or none", self._set_special, tip)
        )
        self._add("sheet", "Sheet", Text("Its name", lambda text: self._set("sheet", text or None)))
        for option, (title, captions, tip) in _CHOICES.items():
            self._add(option, title, Choice(captions, partial(self._set, option), tip))
        for option, (title, low, tip) in _NUMBERS.items():
            read = partial(self._set_number, option)
            number = Number(
                low, 1e6, read, tip, 9 if option == "constant" else 4, 1, "", "Not said"
            )
            number.usual = max(low, 0)
            number.show_value(None)
            self._add(option, title, number)
        self.setLayout(self._form)
        self._form.setContentsMargins(0, 0, 0, 0)

    def ask(self, options: Collection[str]) -> None:
        """A question stays once it has been asked, so that its answer can be changed."""
        for option in self.fields.keys() & {*options, *(SCALE if SCALE.keys() & options else ())}:
            self._form.setRowVisible(self.fields[option], True)

    def ask_for_columns(self, variables: Sequence[str], columns: Sequence[str]) -> None:
        for name in variables:
            if name not in self.columns:
                captions = {column: column or "Choose a column" for column in (None, *columns)}
                tip = f"The column that the card calls {name}."
                self.columns[name] = Choice(captions, partial(self.set_for, "names", name), tip)
                add_field(self._form, name[:20], self.columns[name])

    def set_for(self, option: str, variable: str, answer: object) -> None:
        self.answers[option].pop(variable, None)
        if answer is not None:
            self.answers[option][variable] = answer
        self._changed()

    def _add(self, option: str, title: str, field: QWidget) -> None:
        self.fields[option] = field
        add_field(self._form, title, field)
        self._form.setRowVisible(field, False)

    def _set(self, option: str, answer: object) -> None:
        if option in ("blank", "unlisted"):
            self.set_for(option, EVERY, answer)
        else:
            self.answers[option] = answer
            self._changed()

    def _set_number(self, option: str) -> None:
        field = self.fields.get(option)
        if isinstance(field, Number):
            self._set(option, field.number)

    def _set_special(self, text: str) -> None:
        pairs = (part.rpartition("=") for part in (text.split(";") if "=" in text else [text]))
        self._set("special", {row.strip(): read_codes(codes) for row, _, codes in pairs if codes})
