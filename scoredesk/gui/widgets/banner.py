"""Messages shown in place: beside their cause, or instead of a page's content."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from scoredesk.gui.widgets.layout import STRETCH, button, column, label, plain_tip, row


class Banner(QFrame):
    """A line of text on a tint. It is hidden while it has nothing to say."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = row()
        layout.addWidget(self._label, 1)
        layout.setContentsMargins(10, 5, 6, 5)
        if closable:
            close = QToolButton()
            close.setText("Dismiss")
            close.clicked.connect(self.hide)
            layout.addWidget(close)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    def show_notice(self, text: str) -> None:
        self._show(text, "notice")

    def show_warning(self, text: str) -> None:
        self._show(text, "warning")

    def show_error(self, text: object) -> None:
        self._show(str(text), "error")

    def _show(self, text: str, role: str) -> None:
        self._label.setText(text)
        if role != self.property("role"):
            self.setProperty("role", role)
            for widget in (self, self._label):
                widget.style().unpolish(widget)
                widget.style().polish(widget)
        self.setVisible(bool(text))


class Placeholder(QWidget):
    """What an empty page shows: why it is empty, and a button for what to do next."""

    def __init__(self) -> None:
        super().__init__()
        self._title, self._text = label(role="title"), label(role="muted", wrap=True)
        self._run: Callable[[], object] | None = None
        self.button = button("", lambda: self._run and self._run(), "primary")
        for part in (self._title, self._text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, self.button, STRETCH)
        self.setLayout(column(STRETCH, self._title, self._text, 4, buttons, STRETCH, margin=32))

    @property
    def text(self) -> str:
        return f"{self._title.text()}. {self._text.text()}"

    def say(
        self, title: str, text: str = "", action: str = "", run: Callable[[], object] | None = None
    ) -> None:
        self._title.setText(title)
        self._text.setText(text)
        self.button.setText(action)
        self.button.setVisible(run is not None)
        self._run = run


def show_lines(banner: Banner, lines: list[str], *, warning: bool, most: int = 6) -> None:
    """The first few lines, with all of them in the tooltip."""
    rest = f"… and {len(lines) - most + 1:,} more: point here to read them."
    shown = lines if len(lines) <= most else [*lines[: most - 1], rest]
    (banner.show_warning if warning else banner.show_notice)("\n".join(shown))
    banner.setToolTip(plain_tip("\n".join(lines)) if len(lines) > most else "")
