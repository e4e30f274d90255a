"""A table's columns, each described by a function for each thing that it shows or does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView

from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import plain_tip, with_infinity

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


@dataclass(frozen=True)
class Field:
    """A column. Each function takes a row's item, which may be anything: a name, a number.

    `width` is in digits, and grows with the contents; 0 takes the room that is left. `colour` names
    a field of `theme.Colours`. A cell for which `editable` holds passes what is typed to `edit`;
    one with `checked` passes True or False. Sorting is by `key`, if there is one.
    """

    title: str
    text: Callable[[Any], str]
    width: float = 0
    numeric: bool = False
    help: str = ""
    tip: Callable[[Any], str] | None = None
    colour: Callable[[Any], str | None] | None = None
    bold: Callable[[Any], bool] | None = None
    checked: Callable[[Any], bool] | None = None
    editable: Callable[[Any], bool] | None = None
    edit: Callable[[Any, Any], object] | None = None
    key: Callable[[Any], Any] | None = None
    holds_bins: bool = False

    def shown(self, item: Any) -> str:
        """A column that `holds_bins` shows ∞, but is copied with `inf`."""
        return with_infinity(self.text(item)) if self.holds_bins else self.text(item)


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.fields: Sequence[Field] = ()
        self.items: Sequence[Any] = ()
        self._header = parent.horizontalHeader()
        self.bold = QFont()
        self.bold.setWeight(QFont.Weight.DemiBold)
        self._by_role: dict[int, Callable[[Field, Any], Any]] = {
            _Role.DisplayRole: Field.shown,
            _Role.EditRole: lambda field, item: field.text(item),
            _Role.TextAlignmentRole: lambda field, _: _RIGHT if field.numeric else _LEFT,
            _Role.ToolTipRole: _tip,
            _Role.ForegroundRole: _colour,
            _Role.FontRole: lambda f, item: self.bold if f.bold and f.bold(item) else None,
            _Role.CheckStateRole: _check_state,
        }

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = self._by_role.get(role)
        return answer and answer(self.fields[index.column()], self.items[index.row()])

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        field, item = self.fields[index.column()], self.items[index.row()]
        if role == _Role.CheckStateRole:
            value = Qt.CheckState(value) is Qt.CheckState.Checked
        elif value == field.text(item):
            return False
        return field.edit is not None and field.edit(item, value) is not False

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        field = self.fields[index.column()]
        if field.checked:
            return _PLAIN | Qt.ItemFlag.ItemIsUserCheckable
        if field.editable and field.editable(self.items[index.row()]):
            return _PLAIN | Qt.ItemFlag.ItemIsEditable
        return _PLAIN

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == _Role.TextAlignmentRole:
            return _RIGHT if field.numeric else _LEFT
        if role == _Role.ToolTipRole:
            return plain_tip(field.help or field.title)
        if role != _Role.DisplayRole:
            return None
        # Qt's own arrow would lie on top of a title that is aligned right.
        if section != self._header.sortIndicatorSection():
            return field.title
        arrow = "↓" if self._header.sortIndicatorOrder().value else "↑"
        return f"{arrow} {field.title}" if field.numeric else f"{field.title} {arrow}"


def _tip(field: Field, item: Any) -> str | None:
    if field.tip is not None:
        return plain_tip(field.tip(item)) or None
    return plain_tip(field.help if field.numeric else field.shown(item)) or None


def _colour(field: Field, item: Any) -> QColor | None:
    name = field.colour and field.colour(item)
    return QColor(getattr(theme.colours(), name)) if name else None


def _check_state(field: Field, item: Any) -> Qt.CheckState | None:
    if field.checked is None:
        return None
    return Qt.CheckState.Checked if field.checked(item) else Qt.CheckState.Unchecked
