"""Input fields that report only what the analyst did, and ignore a passing mouse wheel."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QDoubleSpinBox, QLineEdit

from scoredesk.gui.widgets.layout import plain_tip


class Choice(QComboBox):
    """One of some values, each with its caption. A searchable one can be typed into."""

    def __init__(
        self,
        captions: Mapping[Any, str],
        chosen: Callable[[Any], object],
        tip: str = "",
        searchable: bool = False,
    ) -> None:
        super().__init__()
        self.setToolTip(plain_tip(tip))
        self._captions: dict[Any, str] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        if searchable:
            self.setEditable(True)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            completer = self.completer()
            assert completer is not None
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.offer(captions)
        self.activated.connect(lambda _: chosen(self.value))

    def fit_contents(self) -> None:
        """Be as wide as the longest caption, for captions that are known to be short."""
        self.setMinimumContentsLength(0)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def offer(self, captions: Mapping[Any, str]) -> None:
        if list(captions.items()) != list(self._captions.items()):
            self._captions = dict(captions)
            self.clear()
            self.addItems(list(captions.values()))

    @property
    def value(self) -> Any:
        return list(self._captions)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def show_value(self, value: object) -> None:
        index = list(self._captions).index(value) if value in self._captions else -1
        if index != self.currentIndex():
            self.setCurrentIndex(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Number(QDoubleSpinBox):
    """A number. With `default`, the value one step under `low` shows that text and means None."""

    def __init__(
        self,
        low: float,
        high: float,
        changed: Callable[[], object],
        tip: str = "",
        decimals: int = 0,
        step: float = 1,
        suffix: str = "",
        default: str = "",
    ) -> None:
        super().__init__(decimals=decimals)
        self.setToolTip(plain_tip(tip))
        self.setKeyboardTracking(False)
        self._low = low
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setRange(low - step * bool(default), high)
        self.setSingleStep(step)
        self.setSuffix(suffix)
        self.setSpecialValueText(default)
        self.setMinimumWidth(70)
        # What stepping starts from while the default shows.
        self.usual = low
        self.valueChanged.connect(lambda _: changed())

    @property
    def number(self) -> float | None:
        return None if self.value() < self._low else self.value()

    def show_value(self, number: float | None) -> None:
        wanted = self.minimum() if number is None else number
        if wanted != self.value():
            with QSignalBlocker(self):
                self.setValue(wanted)

    def stepBy(self, steps: int) -> None:
        if self.number is None:
            self.setValue(max(self.usual + steps * self.singleStep(), self._low))
        else:
            super().stepBy(steps)

    def stepEnabled(self) -> QDoubleSpinBox.StepEnabledFlag:
        down = QDoubleSpinBox.StepEnabledFlag.StepDownEnabled
        return super().stepEnabled() | down if self.number is None else super().stepEnabled()

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Text(QLineEdit):
    """Text that is reported on Enter, or on leaving the field, if it has been changed."""

    def __init__(self, hint: str, entered: Callable[[str], object], tip: str = "") -> None:
        super().__init__(placeholderText=hint)
        self.setToolTip(plain_tip(tip))
        self.setAccessibleName(hint)
        self._entered = entered
        self.editingFinished.connect(self._finish)

    def show_value(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._entered(self.text())


def search_box(hint: str, changed: Callable[[], object]) -> QLineEdit:
    box = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    box.setAccessibleName(hint)
    box.textChanged.connect(lambda _: changed())
    return box
