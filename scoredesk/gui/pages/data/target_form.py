"""Choosing the target, its kind, and which of its values are events."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QSizePolicy, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind, Target
from scoredesk.data.level_counts import LevelCounts
from scoredesk.gui.pages.data.classes_row import ClassesRow
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.target_dialog import TargetDialog
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import button, column, form, label, plain_tip
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.project import settings
from scoredesk.project.derived_target import definition_of
from scoredesk.project.state import Project

_KINDS = {Kind.BINARY: "Event or not", Kind.MULTICLASS: "Classes", Kind.CONTINUOUS: "Amount"}
_MOST_VISIBLE = 5
_ELIDE = Qt.TextElideMode.ElideRight
# The entry of the list of columns that names none.
_DEFINE: object = object()


class TargetForm(QWidget):
    """`counts` holds the unsealed rows of each target value, and fills in from the background."""

    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self._changes = changes
        self.counts = LevelCounts()
        self.column = Choice({}, self._choose, "What is predicted.", searchable=True)
        editor = self.column.lineEdit()
        assert editor is not None
        editor.setPlaceholderText("Choose the target…")
        self.kind = Choice(
            _KINDS,
            lambda kind: changes.choose_target(self._target.column, kind),
            "Event or not (binary), several classes, or a continuous amount.",
        )
        self.values = TableView("Target values")
        self.values.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        # Long values often start alike, and differ at the end.
        self.values.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.definition = button("", self.define, "link")
        self.definition.setStyleSheet("text-align: left")
        self.definition.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._form = form({"Column": self.column, "Kind": self.kind, "Bad if": self.definition})
        self.classes = ClassesRow(changes)
        parts = label("Target", "heading"), self._form, self.values, self.classes
        self.setLayout(column(*parts, spacing=6))

    def refresh(self) -> None:
        project = self._changes.session.project
        target, has_data = project.target, self._changes.session.has_data
        self.setEnabled(has_data)
        self.column.offer({_DEFINE: "Define by a condition…"} | {n: n for n in project.variables})
        self.column.show_value(target and target.column)
        definition = definition_of(project)
        self._form.setRowVisible(self.kind, target is not None and definition is None)
        self._form.setRowVisible(self.definition, definition is not None)
        if definition is not None:
            text = " ".join(definition.event.split()).replace("&", "&&")
            room = self.column.width() - 12
            self.definition.setText(self.fontMetrics().elidedText(text, _ELIDE, room))
            self.definition.setToolTip(plain_tip(f"{definition}. Click to change that."))
        self.values.setVisible(
            has_data and target is not None and target.kind is not Kind.CONTINUOUS
        )
        in_order = self.classes.show_values(self.counts.rows)
        if target is None:
            return
        self.kind.show_value(target.kind)
        rows, weighted = self.counts.rows, self.counts.weighted
        fields = [
            Field("Value", str, colour=lambda value: "muted" if value in target.excluded else None),
            Field(
                "Rows",
                lambda value: f"{rows.get(value, 0):,}",
                min(len(f"{max(rows.values(), default=0):,}"), 9),
                True,
                "Rows with this value, leaving out sealed and excluded ones.",
            ),
            Field(
                "Use",
                lambda _: "",
                2,
                help="Untick a value to make it indeterminate: left out of fitting, but counted "
                "and scored.",
                checked=lambda value: value not in target.excluded,
                edit=lambda value, used: self._mark(value, event=False, excluded=not used),
            ),
            Field(
                "Event",
                lambda _: "",
                2,
                help="Tick the bad outcome, or several.",
                checked=lambda value: value in target.events,
                edit=lambda value, event: self._mark(value, event=event, excluded=False),
            ),
        ]
        if target.kind is not Kind.BINARY:
            fields.pop()
        if weighted is not None:
            texts = {value: f"{weight:,.0f}" for value, weight in weighted.items()}
            width = min(max(map(len, texts.values())), 9)
            fields.insert(2, Field("Weight", texts.__getitem__, width, True, "Those rows' weight."))
        self.values.show_rows(fields, in_order)
        self.values.fit_height(min(max(len(rows), 2), _MOST_VISIBLE))

    def define(self) -> None:
        TargetDialog(self.window(), self._changes).open()

    def _choose(self, name: str) -> None:
        self.setFocus()  # or Ctrl+Z would undo the typing, not the choice
        if name is _DEFINE:
            self.refresh()
            self.define()
        else:
            self._changes.choose_target(name)

    @property
    def _target(self) -> Target:
        target = self._changes.session.project.target
        assert target is not None
        return target

    def _mark(self, value: str, event: bool, excluded: bool) -> None:
        def change(project: Project) -> Project:
            target = self._target
            events = {*target.events} - {value} | ({value} if event else set())
            left_out = {*target.excluded} - {value} | ({value} if excluded else set())
            used = self.counts.rows.keys() - left_out
            if len(used) < 2:
                raise ScoreDeskError("A target needs at least two values.")
            if target.kind is Kind.BINARY and len(used) == 2 and len(events) != 1:
                # Of two values, ticking one unticks the other, and unticking one ticks the other.
                events = {value} if event else {min(used - {value})}
            marked = replace(target, events=tuple(sorted(events)), excluded=tuple(sorted(left_out)))
            return settings.set_target(project, marked)

        self._changes.apply("change event", change)
