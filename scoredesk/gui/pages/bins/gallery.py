"""Many variables at a glance, in the order and under the filter of the list."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.target import has_ordered_classes
from scoredesk.gui.pages.bins.leaks import LEAK_MARK, Leaks
from scoredesk.gui.plots.thumbnail import paint_thumbnail
from scoredesk.gui.session import Session
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.layout import breakable
from scoredesk.gui.widgets.table import Index


class Gallery(QListView):
    """A click, or Enter, opens a variable. Only the cards in sight are drawn."""

    opened = Signal(str)

    def __init__(self, session: Session, leaks: Leaks) -> None:
        super().__init__()
        self._names = QStringListModel(self)
        self._listed: Sequence[str] = ()
        self.setModel(self._names)
        self.setItemDelegate(_Card(session, leaks, self))
        self.setAccessibleName("Gallery of variables")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QListView { background: transparent; border: 0; }")
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.opened.emit(index.data()))

    def show_names(self, names: Sequence[str], current: str | None) -> None:
        if names != self._listed:
            self._listed = names
            self._names.setStringList(names)
        if current in names:
            self.setCurrentIndex(self._names.index(names.index(current)))
        self.viewport().update()


class _Card(QStyledItemDelegate):
    def __init__(self, session: Session, leaks: Leaks, view: QListView) -> None:
        super().__init__(view)
        self._session, self._leaks, self._view = session, leaks, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, room = self._view.fontMetrics().height(), self._view.viewport().width() - 1
        return QSize(room // max(room // (12 * line), 1), 8 * line)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name, colours, metrics = index.data(), theme.colours(), painter.fontMetrics()
        variable = self._session.project.variables[name]
        chosen = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent if chosen else colours.line), 1))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -6.5, -6.5), 6, 6)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        inner: QRect = option.rect.adjusted(9, 6, -15, -12)
        painter.setOpacity(1 if variable.included else 0.45)
        painter.setPen(QColor(colours.text))
        title, wrap = breakable(name), Qt.TextFlag.TextWordWrap
        written = metrics.boundingRect(inner, wrap, title)
        if written.width() > inner.width() or written.height() > 3 * metrics.height():
            title = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, inner.width())
            written.setHeight(metrics.height())
        painter.drawText(inner, wrap, title)
        painter.setPen(QColor(colours.muted))
        foot = Qt.AlignmentFlag.AlignBottom
        due = {LEAK_MARK: self._leaks.of(name), "✎": variable.hand_edited, "✓": variable.reviewed}
        marks = " ".join(mark for mark in due if due[mark])
        painter.drawText(inner, foot | Qt.AlignmentFlag.AlignRight, marks)
        if (binning := variable.current) is None:
            painter.drawText(inner, foot, "No bins")
        else:
            tally, line = binning.tally, metrics.height() + 4
            painter.drawText(inner, foot, f"{STRENGTH_NAMES[tally.kind]} {tally.strength:z.3f}")
            paint_thumbnail(
                painter,
                QRectF(inner.adjusted(0, written.height() + 4, 0, -line)),
                binning,
                by_share=True,
                ordered=has_ordered_classes(self._session.project.target),
            )
        painter.restore()
