"""Colours and spacing, light and dark. Charts redraw when they get a `PaletteChange` event."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, qGray
from PySide6.QtWidgets import QApplication, QWidget

from scoredesk.core.ramp import ramp_colour, ranks
from scoredesk.core.target import Kind

MARGIN = 12
SPACING = 8
CHOICES = ("system", "light", "dark")
_STYLED = "styled"

# After Okabe and Ito, whose colours stay distinct under the common kinds of colour blindness.
_OKABE_ITO = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c", "#b8a800"
_SERIES = (*_OKABE_ITO, "#882255", "#6f4cc9")


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    event: str
    non_event: str
    warning: str
    warning_fill: str
    error: str
    error_fill: str


LIGHT = Colours(
    window="#f3f5f8",
    surface="#ffffff",
    line="#dce1e8",
    text="#1b2430",
    muted="#626d7d",
    faint="#a4adba",
    accent="#1763b8",
    on_accent="#ffffff",
    selection="#dceafb",
    event="#dd6b20",
    non_event="#8db8dd",
    warning="#8a5300",
    warning_fill="#fdf3dc",
    error="#b02418",
    error_fill="#fde8e6",
)
DARK = Colours(
    window="#171b21",
    surface="#20252d",
    line="#363e4a",
    text="#e4e8ee",
    muted="#98a3b3",
    faint="#6f7a8a",
    accent="#6cb0f5",
    on_accent="#0d1722",
    selection="#28415f",
    event="#f08c42",
    non_event="#4479a8",
    warning="#f0bd5e",
    warning_fill="#3b3220",
    error="#ff9186",
    error_fill="#432623",
)

_STYLE = """
QLabel[role="title"] {{ font-size: 14pt; font-weight: 600; }}
QLabel[role="hero"] {{ font-size: 26pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 13pt; font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QFrame[role="card"] {{ background: {surface}; border: 1px solid {line}; border-radius: 6px; }}
QFrame[role="bar"] {{ background: {surface}; border-bottom: 1px solid {line}; }}
QFrame[role="notice"] {{ background: {selection}; border-radius: 5px; }}
QFrame[role="warning"] {{ border-radius: 5px; }}
Banner[role="warning"] {{ background: {warning_fill}; }}
QFrame[role="error"] {{ background: {error_fill}; border-radius: 5px; }}
QFrame[role="error"] QLabel {{ color: {error}; }}
QScrollArea, QScrollArea > QWidget > QWidget#content {{ background: transparent; border: 0; }}
QPushButton {{
    background: {surface}; border: 1px solid {line}; border-radius: 5px; padding: 5px 12px;
}}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:pressed {{ background: {selection}; }}
QPushButton[role="primary"] {{
    background: {accent}; border-color: {accent}; color: {on_accent}; font-weight: 600;
}}
QPushButton[role="primary"]:focus {{ border-color: {text}; }}
QPushButton[role="link"] {{
    background: transparent; border: 0; color: {accent}; padding: 3px 0; text-align: left;
}}
QPushButton[role="link"]:hover, QPushButton[role="link"]:focus {{ text-decoration: underline; }}
QPushButton:disabled {{ background: {window}; border-color: {line}; color: {muted}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 5px; }}
QToolButton:hover, QToolButton:focus, QToolButton:checked {{ background: {selection}; }}
QLineEdit, QPlainTextEdit[readOnly="false"] {{
    background: {surface}; border: 1px solid {line}; border-radius: 4px; padding: 3px 4px;
}}
QLineEdit:focus, QPlainTextEdit[readOnly="false"]:focus {{ border-color: {accent}; }}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: 0; padding: 0; }}
QTableView QLineEdit {{ padding: 0 2px; border-radius: 0; }}
QCheckBox::indicator, QRadioButton::indicator, QTableView::indicator {{
    width: 12px; height: 12px; border: 1px solid {faint}; border-radius: 3px;
}}
QCheckBox::indicator:checked, QTableView::indicator:checked {{
    background: {accent}; border-color: {accent}; image: url("{tick}");
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QRadioButton::indicator:checked {{
    border-color: {accent};
    background: qradialgradient(
        cx: 0.5, cy: 0.5, fx: 0.5, fy: 0.5, radius: 0.5, stop: 0.55 {accent}, stop: 0.7 {surface}
    );
}}
QCheckBox::indicator:focus, QRadioButton::indicator:focus {{ border-color: {text}; }}
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled {{ border-color: {line}; }}
QCheckBox::indicator:checked:disabled {{ background: {faint}; }}
QTabBar::tab {{ padding: 8px 16px; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {accent}; border-bottom-color: {accent}; }}
QTabWidget::pane {{ border: 0; }}
QTableView {{ border: 0; outline: 0; }}
QHeaderView {{ background: {surface}; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {surface}; color: {muted}; border: 0; padding: 3px 4px;
}}
QHeaderView::section:horizontal {{ border-bottom: 1px solid {line}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QAbstractScrollArea::corner {{ border: 0; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: transparent; }}
QProgressBar {{ background: {line}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 3px 8px; }}
QStatusBar {{ color: {muted}; }}
QStatusBar::item {{ border: 0; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {line}; padding: 4px; }}
"""


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def series_colour(index: int) -> QColor:
    """The colour of a chart's n-th line or class."""
    colour = QColor(_SERIES[index % len(_SERIES)])
    return colour.lighter(100 + 35 * (index // len(_SERIES) % 3) + 15 * (colours() is DARK))


def ink_on(fill: QColor) -> QColor:
    """Dark or white, whichever is easier to read on a colour."""
    return QColor(LIGHT.text if qGray(fill.rgb()) > 135 else LIGHT.surface)


def class_colours(kind: Kind, count: int, ordered: bool) -> list[QColor]:
    """The colours stacked in a bar: one for each of several classes, and otherwise one for all."""
    if kind is not Kind.MULTICLASS:
        return [QColor(colours().non_event)]
    if ordered:
        return [QColor(ramp_colour(rank)) for rank in ranks(count)]
    return [series_colour(index) for index in range(count)]


def apply(choice: str) -> None:
    """Use one of `CHOICES`."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setProperty("theme", choice)
    repaint()


def repaint() -> None:
    """Set the palette and style sheet for the chosen theme, or else the system's."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system = DARK if application.styleHints().colorScheme() is Qt.ColorScheme.Dark else LIGHT
    chosen = {"light": LIGHT, "dark": DARK}.get(application.property("theme"), system)
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText)
    by_role = dict.fromkeys((*texts, role.HighlightedText, role.ToolTipText), chosen.text) | {
        role.Base: chosen.surface,
        role.AlternateBase: chosen.window,
        role.ToolTipBase: chosen.surface,
        role.Highlight: chosen.selection,
        role.Accent: chosen.accent,
        role.Link: chosen.accent,
        role.PlaceholderText: chosen.muted,
    }
    for which, colour in by_role.items():
        palette.setColor(which, QColor(colour))
    faded = QColor(chosen.muted)
    faded.setAlpha(150)
    for which in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, which, faded)
    if application.style().name() != "fusion":
        application.setStyle("Fusion")
    application.setPalette(palette)
    for window in application.topLevelWidgets():
        if window.property(_STYLED):
            style_window(window)


def style_window(window: QWidget) -> None:
    """Give the style sheet to a window, and so to its pages, menus and dialogs.

    Under a sheet of the whole application, Qt restyles all that a widget holds each time that
    it joins a layout. The Bins page then took 88 ms to build, and now takes 29.
    """
    chosen = colours()
    tick = files("scoredesk_resources") / f"icons/tick_{'dark' if chosen is DARK else 'light'}.svg"
    window.setProperty(_STYLED, True)
    window.setStyleSheet(_STYLE.format(**asdict(chosen), tick=Path(str(tick)).as_posix()))
