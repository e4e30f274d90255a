"""A line for each column: its type, role, special codes and what it holds."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten
from typing import Any

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from scoredesk.core.codes import read_codes, write_codes
from scoredesk.data.profiles import Profile
from scoredesk.gui.pages.data.cells import ChoosingTable
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.table import Field, Index
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Project, Role, Variable
from scoredesk.sdk import Style

_TYPE, _ROLE, _DISTRIBUTION = 1, 2, 5
_LONGEST_FORMULA = 120
_DISTINCT = "How many different values there are, leaving out a sealed test sample."


class ColumnsTable(ChoosingTable):
    """Its items are column names. `profiles` fills in from the background."""

    # A derived variable's name, to edit it.
    formula_wanted = Signal(str)

    def __init__(self, changes: Changes) -> None:
        super().__init__("Columns", sortable=True)
        self._changes = changes
        self.profiles: dict[str, Profile] = {}
        self.setItemDelegateForColumn(_DISTRIBUTION, _Bars(self))
        self._fields = self._describe()
        self.doubleClicked.connect(self._open_formula)

    def refresh(self, wanted: str) -> None:
        described, wanted = self._changes.session.descriptions, wanted.casefold()
        names = [
            name
            for name in self._project.variables
            if wanted in f"{name}\n{described.get(name, '')}".casefold()
        ]
        self.show_rows(self._fields, names)

    @property
    def _project(self) -> Project:
        return self._changes.session.project

    def _variable(self, name: str) -> Variable:
        return self._project.variables[name]

    def _describe(self) -> list[Field]:
        variable = self._variable

        def of_profile(text: Callable[[Profile], str]) -> Callable[[str], str]:
            return lambda name: text(self.profiles[name]) if name in self.profiles else ""

        def figure(key: str) -> Callable[[str], int]:
            return lambda name: getattr(self.profiles.get(name), key, -1)

        def colour(name: str) -> str | None:
            role = variable(name).role
            return None if role is Role.PREDICTOR else "muted" if role is Role.IGNORED else "accent"

        def note(name: str) -> str:
            reason = variable(name).reason
            values = f"Ignored: {reason}" if reason else summary(name)
            formula = variable(name).formula
            made = formula and f"= {shorten(formula, _LONGEST_FORMULA, placeholder=' …')}"
            parts = (
                described.get(name),
                sampled(name),
                infinite(name),
                *((values, made) if reason else (made, values)),
            )
            return " · ".join(filter(None, parts))

        described = self._changes.session.descriptions
        sampled = of_profile(lambda p: p.sample and f"In {p.sample}")
        infinite = of_profile(lambda p: f"{p.infinite:,} infinite" if p.infinite else "")

        def summary(name: str) -> str:
            if order := self._project.order_for(name):
                return " → ".join(order if len(order) <= 5 else (*order[:3], "…", order[-1]))
            return self.profiles[name].summary if name in self.profiles else ""

        return [
            Field("Column", str, 16 if described else 27, colour=colour, key=str.casefold),
            Field(
                "Type",
                lambda name: f"{variable(name).type} ▾",
                10,
                help="Numbers are cut into intervals, categories are grouped, and ordered "
                "categories share a bin only with their neighbours. Click to change.",
                key=lambda name: variable(name).type,
            ),
            Field(
                "Role",
                lambda name: f"{variable(name).role} ▾",
                10,
                help="Only predictors are binned. Rows that share a group, such as a customer, "
                "stay in one sample. Click to change the selected columns' role.",
                colour=colour,
                key=lambda name: variable(name).role,
            ),
            Field(
                "Blanks",
                of_profile(lambda p: Style.PERCENT.write(p.blanks / p.rows) if p.blanks else "0"),
                6,
                True,
                "The share of rows with no value, leaving out a sealed test sample.",
                tip=of_profile(lambda profile: f"{profile.blanks:,} of {profile.rows:,} rows"),
                key=figure("blanks"),
            ),
            Field(
                "Distinct",
                of_profile(lambda p: f"{p.distinct:,}{'+' if p.on_grid or p.sample else ''}"),
                8,
                True,
                _DISTINCT,
                tip=of_profile(_about_distinct),
                key=figure("distinct"),
            ),
            Field(
                "Distribution",
                lambda _: "",
                13,
                help="A histogram of numbers or dates; for categories, the commonest first.",
                tip=summary,
            ),
            Field(
                "Special codes",
                lambda name: write_codes(self._project.special_for(name)),
                10,
                help="Double-click to give a column codes of its own. Type the same codes as all "
                "the others have to follow them again.",
                colour=lambda name: "muted" if variable(name).special is None else None,
                editable=lambda _: self._changes.session.has_data,
                edit=self._set_codes,
            ),
            Field(
                "Label and values" if described else "Values",
                note,
                help="The range or the commonest values, leaving out a sealed test sample.",
                colour=lambda n: "warning" if variable(n).reason or infinite(n) else "muted",
            ),
        ]

    def _open_formula(self, index: Index) -> None:
        name = self.source.items[index.row()]
        plain = index.column() in (0, len(self._fields) - 1)
        if plain and self._variable(name).formula and self._changes.session.has_data:
            self.formula_wanted.emit(name)

    def _set_codes(self, name: str, text: str) -> None:
        def change(project: Project) -> Project:
            codes = read_codes(text)
            own = None if codes == project.special else codes
            return settings.set_own_special(project, name, own)

        self._changes.apply("set special codes", change)

    def offer_choices(self, index: Index, names: list[str]) -> None:
        choices: dict[int, list[Any]] = {
            _ROLE: list(Role),
            _TYPE: [ColumnType.NUMBER, ColumnType.CATEGORY, ColumnType.ORDERED],
        }
        if index.column() in choices and self._changes.session.has_data:
            variable = self._variable(self.source.items[index.row()])
            captions = {choice: choice.title() for choice in choices[index.column()]}
            if ColumnType.ORDERED in captions:
                captions[ColumnType.ORDERED] = "Ordered…"
            assign = partial(self._changes.assign, names)
            self.show_menu(index, captions, [variable.role, variable.type], assign)


def _about_distinct(profile: Profile) -> str:
    if profile.sample:
        return f"At least so many, as found in {profile.sample}."
    if profile.on_grid:
        return "At least so many. They are too many to list, and are counted on a grid."
    return _DISTINCT


class _Bars(QStyledItemDelegate):
    def __init__(self, table: ColumnsTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        profile = self._table.profiles.get(self._table.source.items[index.row()])
        if profile is None or not len(profile.bars):
            return
        area = QRectF(self._table.visualRect(index)).adjusted(6, 4, -6, -3)
        width = min(area.width() / len(profile.bars), 14) // 1
        colour = QColor(theme.colours().non_event)
        for position, share in enumerate(profile.bars / profile.bars.max()):
            height = max(share * area.height(), 1) if share else 0
            left = area.left() + position * width
            painter.fillRect(QRectF(left, area.bottom() - height, width - 1, height), colour)
