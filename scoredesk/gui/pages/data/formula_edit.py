"""A field for a formula or a condition, which completes names and marks an error where it is."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.completion import completions, function_at, word_at
from scoredesk.core.formula.functions import FUNCTIONS
from scoredesk.core.formula.parse import parse
from scoredesk.core.formula.tokens import Kind, tokens
from scoredesk.core.formula.tree import Expression, FormulaError, Operand, Type
from scoredesk.gui.widgets import theme

_Key = Qt.Key
_ENTER = (_Key.Key_Return, _Key.Key_Enter)
_INKS = {
    **dict.fromkeys((Kind.KEYWORD, Kind.FUNCTION), "accent"),
    **dict.fromkeys((Kind.NUMBER, Kind.TEXT, Kind.DATE), "warning"),
}
_STYLE = """
FormulaEdit {{ background: {surface}; border: 1px solid {line}; border-radius: 4px; }}
FormulaEdit:focus {{ border-color: {accent}; }}
"""


class FormulaEdit(QPlainTextEdit):
    """After each `changed` it has an `expression`, or an `error`, or neither if it is empty.

    Enter gives `entered`, Shift+Enter starts a line, and Ctrl+Space lists the names.
    """

    changed = Signal()
    entered = Signal()

    def __init__(self, hint: str = "", lines: int = 3) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName("Formula")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)
        self.expression: Expression | None = None
        self.error: FormulaError | None = None
        self._scope: Mapping[str, Operand] = {}
        self._wanted: Type | None = None
        self._checked = ""
        self._painted: theme.Colours | None = None
        self._highlighter = _Highlighter(self.document())
        self._offered = QStringListModel(self)
        self.completer = QCompleter(self._offered, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setMaxVisibleItems(10)
        self.completer.activated.connect(self._complete)
        self.textChanged.connect(self._typed)
        self._follow_theme()

    def set_scope(self, scope: Mapping[str, Operand], wanted: Type | None = None) -> None:
        """The names that it may use, and the type that it must have."""
        self._scope, self._wanted = scope, wanted
        self._check()

    def text(self) -> str:
        # Unlike `toPlainText`, this keeps a no-break space, which a level may hold.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def set_text(self, text: str) -> None:
        self.selectAll()
        self.insertPlainText(text)  # which, unlike setting it, can be undone

    def put(self, text: str) -> None:
        """Insert a name, or a function and its brackets, at the cursor."""
        self.insertPlainText(text)
        if text.endswith("()"):
            self.moveCursor(QTextCursor.MoveOperation.Left)
        self.setFocus()

    @property
    def advice(self) -> str:
        """How to call the function whose brackets the cursor is in, if it is in any."""
        name = function_at(self.text(), self._cursor)
        if name is None:
            return ""
        return f"{name}({FUNCTIONS[name].arguments}) · {FUNCTIONS[name].meaning}"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held, popup = event.key(), event.modifiers(), self.completer.popup()
        assert popup is not None
        if popup.isVisible() and key in (*_ENTER, _Key.Key_Tab, _Key.Key_Escape):
            event.ignore()  # it is for the list
        elif key in _ENTER and held & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif key in _ENTER:
            self.entered.emit()
        elif key == _Key.Key_Space and held & Qt.KeyboardModifier.ControlModifier:
            self._offer(asked=True)
        else:
            before = self.text()
            super().keyPressEvent(event)
            if self.text() != before and (event.text().isprintable() or popup.isVisible()):
                self._offer(asked=False)
            elif key != _Key.Key_Shift:
                popup.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While the list shows, Tab takes its choice."""
        popup = self.completer.popup()
        return popup is not None and not popup.isVisible() and super().focusNextPrevChild(forward)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and hasattr(self, "completer"):
            self._follow_theme()

    def _follow_theme(self) -> None:
        if (colours := theme.colours()) is not self._painted:
            self._painted = colours
            self.setStyleSheet(_STYLE.format(**vars(colours)))
            self._highlighter.rehighlight()
            self._mark()

    @property
    def _cursor(self) -> int:
        before = self.text().encode("utf-16-le", "surrogatepass")[
            : 2 * self.textCursor().position()
        ]
        return len(before.decode("utf-16-le", "surrogatepass"))

    def _selecting(self, start: int, end: int) -> QTextCursor:
        cursor, text = self.textCursor(), self.text()
        cursor.setPosition(_units(text[:start]))
        cursor.setPosition(_units(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _typed(self) -> None:
        if self.text() != self._checked:  # colouring also counts as a change
            self._check()

    def _check(self) -> None:
        self._checked, self.expression, self.error = self.text(), None, None
        try:
            if self._checked.strip():
                self.expression = parse(self._checked, self._scope, self._wanted)
        except FormulaError as error:
            self.error = error
        except ScoreDeskError as error:
            self.error = FormulaError(str(error))
        self._mark()
        self.changed.emit()

    def _mark(self) -> None:
        if self.error is None:
            self.setExtraSelections([])
            return
        look, colours = QTextCharFormat(), theme.colours()
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(colours.error))
        look.setBackground(QColor(colours.error_fill))
        mark = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = self._selecting(self.error.start, self.error.end), look
        self.setExtraSelections([mark])

    def _offer(self, *, asked: bool) -> None:
        popup = self.completer.popup()
        assert popup is not None
        offered = completions(self.text(), self._cursor, self._scope, asked=asked)
        if not offered:
            popup.hide()
            return
        self._offered.setStringList(offered)
        start, _ = word_at(self.text(), self._cursor)
        place = self.cursorRect(self._selecting(start, start))
        widest = max(popup.fontMetrics().horizontalAdvance(text) for text in offered)
        place.setWidth(min(max(widest + 40, 180), 480))
        self.completer.complete(place)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, text: str) -> None:
        self.setTextCursor(self._selecting(*word_at(self.text(), self._cursor)))
        self.put(text)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        done = place = 0
        for token in tokens(text):
            if token.kind in _INKS:
                place, done = place + _units(text[done : token.start]), token.start
                ink = QColor(getattr(theme.colours(), _INKS[token.kind]))
                self.setFormat(place, _units(text[token.start : token.end]), ink)


def _units(text: str) -> int:
    """Its length as Qt counts, for which a rare character is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
