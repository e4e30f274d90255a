"""Typing a cut between ordered levels."""

from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, form, row
from scoredesk.project.ordering import cut_before


class LevelCutDialog(Dialog):
    """It moves the cut of an index or, without one, adds a cut."""

    def __init__(self, parent: QWidget, editor: Editor, index: int | None) -> None:
        super().__init__(parent, "Add a Cut" if index is None else "Type the Cut")
        assert editor.bins is not None
        self._editor, self._index = editor, index
        self._levels = list(chain.from_iterable(editor.bins.groups or ()))
        self.level = QLineEdit("" if index is None else editor.cut_name(editor.cuts[index]))
        completer = QCompleter(self._levels, self)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.level.setCompleter(completer)
        self.problem, cut = Banner(), button("Cut", self._cut, "primary")
        self.lay_out(
            form({"Start a bin at": self.level}),
            self.problem,
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), cut),
            size=(440, 150),
        )
        cut.setDefault(True)
        self.level.setFocus()
        self.level.selectAll()

    def _cut(self) -> None:
        try:
            cut = self._typed_cut()
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self._editor.add_cuts([cut], self._index)
            self.accept()

    def _typed_cut(self) -> float:
        typed = self.level.text()
        by_folded = {level.strip().casefold(): level for level in self._levels}
        level = typed if typed in self._levels else by_folded.get(typed.strip().casefold())
        if level is None:
            raise not_found("level", typed, self._levels)
        cut_before(level, self._levels)  # refuses the first, also behind a special code
        return cut_before(level, self._editor.order or ())
