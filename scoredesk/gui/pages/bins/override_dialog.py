"""The dialogs that set some bins' WoE by hand, and the project's fallbacks."""

from dataclasses import replace

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QLineEdit, QRadioButton, QWidget

from scoredesk.core.decimals import read_number, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.overrides import FIGURE_NAMES, Fallback, Fallbacks, Override, SetTo
from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, plain_tip, row, with_infinity
from scoredesk.jobs.overrides import clear_overrides, set_fallbacks, set_overrides
from scoredesk.project.change_log import with_step_reason
from scoredesk.project.state import Project
from scoredesk.sdk import Style

_LONGEST_LABEL = 44
_FALLBACK_HELP = {
    "thin": "Blanks or a special code with fewer rows than the min bin size. In their own bin, "
    "they are shrunk towards neutral.",
    "blank": "Blanks, however many there are. In their own bin, a few count as thin and none "
    "as unseen.",
    "unseen": "A new category, or any other value whose bin has no training rows. Its own bin is "
    "neutral, and the nearest is the bin nearest to the overall rate.",
}


def can_override(editor: Editor) -> bool:
    binning = editor.committed
    return bool(binning and binning.tally.kind in FIGURE_NAMES and editor.selection)


def clear_selected(editor: Editor) -> None:
    if name := editor.name:
        cleared = clear_overrides(editor.session.project, name, editor.selection)
        editor.session.commit("clear override", cleared, name)


class OverrideDialog(Dialog):
    """For the bins that are selected when it opens."""

    def __init__(self, parent: QWidget, editor: Editor) -> None:
        assert editor.name is not None
        assert editor.committed is not None
        self._session, self._name, binning = editor.session, editor.name, editor.committed
        self._binning, self._chosen = binning, sorted(editor.selection)
        bins, binary = binning.bins, binning.tally.kind is Kind.BINARY
        self._figure = FIGURE_NAMES[binning.tally.kind]
        self._style = Style.DECIMAL if binary else Style.AMOUNT
        super().__init__(parent, f"Override the {'WoE' if binary else 'Mean'}")
        captions = {
            SetTo.NEUTRAL: "&Neutral (0)" if binary else "&Neutral (the overall mean)",
            SetTo.WORST: "That of the &worst bin" if binary else "The &worst (highest) bin's",
            SetTo.BIN: "That of another &bin",
            SetTo.NUMBER: "A n&umber",
        }
        self.choices = {to: QRadioButton(caption) for to, caption in captions.items()}
        others = {
            at: f"{_short(bins.label(at))}  ·  {self._figure} "
            + self._style.write(binning.tally.encoding[at])
            for at in binning.occupied
            if at not in self._chosen
        }
        self.like = Choice(others, lambda _: self._choose(SetTo.BIN), "It follows that bin.")
        self.like.setAccessibleName("The other bin")
        self.like.setMinimumContentsLength(22)
        self.number = QLineEdit()
        self.number.setAccessibleName("The number")
        self.number.textEdited.connect(lambda _: self._choose(SetTo.NUMBER))
        self.reason = QLineEdit(placeholderText="For the change log and the report")
        self.result_line, self.problem = label(role="muted", wrap=True), Banner()
        self.clear_button = button("&Remove", self._remove)
        self.clear_button.setToolTip(plain_tip("Go back to what the bin's rows say."))
        self.set_button = button("Set", self._set, "primary")
        heading = ", ".join(_short(bins.label(at)) for at in self._chosen[:4])
        more = f" and {len(self._chosen) - 4} more" if len(self._chosen) > 4 else ""
        self.lay_out(
            label(
                f"{self._name}, {'bins' if self._chosen[1:] else 'bin'} {heading}{more}",
                "heading",
                wrap=True,
            ),
            self._grid(),
            self.result_line,
            form({"Reason": self.reason}),
            self.problem,
            STRETCH,
            row(self.clear_button, STRETCH, button("Cancel", self.reject), self.set_button),
            size=(460, 260),
        )
        self.set_button.setDefault(True)
        self._start_from(next((o for o in binning.overrides if o.bin in self._chosen), None))

    def _grid(self) -> QGridLayout:
        grid, group = QGridLayout(), QButtonGroup(self)
        for line, choice in enumerate(self.choices.values()):
            grid.addWidget(choice, line, 0)
            grid.setRowMinimumHeight(line, self.like.sizeHint().height())
            group.addButton(choice)
        group.buttonToggled.connect(lambda *_: self._preview())
        grid.addWidget(self.like, 2, 1)
        grid.addWidget(self.number, 3, 1)
        grid.setColumnStretch(1, 1)
        return grid

    def _start_from(self, present: Override | None) -> None:
        shown = float(f"{self._binning.tally.encoding[self._chosen[0]]:z.4g}")
        to = present.to if present else SetTo.NEUTRAL
        self.number.setText(
            write_number(present.value if present and to is SetTo.NUMBER else shown)
        )
        if present and to is SetTo.BIN:
            self.like.show_value(present.like)
        self.reason.setText(present.reason if present else "")
        self.clear_button.setVisible(present is not None)
        for control in (self.choices[SetTo.BIN], self.like):
            control.setEnabled(self.like.count() > 0)
        self._choose(to)
        self.choices[to].setFocus()

    def _choose(self, to: SetTo) -> None:
        self.choices[to].setChecked(True)
        self._preview()

    def _wanted(self) -> Project:
        project = self._session.project
        now = project.variables[self._name].current
        if now is None or now.bins != self._binning.bins:
            raise ScoreDeskError("The bins have changed meanwhile. Cancel, and select them again.")
        to = next(to for to, choice in self.choices.items() if choice.isChecked())
        override = Override(0, to, reason=self.reason.text())
        if to is SetTo.NUMBER:
            typed = self.number.text().replace(QLocale().decimalPoint(), ".")
            override = replace(override, value=read_number(typed))
        elif to is SetTo.BIN:
            if self.like.value is None:
                raise ScoreDeskError("Choose the other bin.")
            override = replace(override, like=self.like.value)
        return set_overrides(
            project, self._name, [replace(override, bin=at) for at in self._chosen]
        )

    def _preview(self) -> None:
        self.problem.hide()
        first, write = self._chosen[0], self._style.write
        try:
            binning = self._wanted().variables[self._name].binning
        except ScoreDeskError:  # half typed; Set says what is wrong
            binning = None
        used = write(binning.tally.encoding[first]) if binning else "–"
        text = f"The model will use a {self._figure} of {used}."
        if len(self._chosen) == 1 and self._binning.tally.count[first]:
            text += f" The bin's rows give {write(self._binning.estimated.encoding[first])}."
        self.result_line.setText(text)

    def _set(self) -> None:
        try:
            project = self._wanted()
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        self._session.commit("override", project, self._name)
        self.accept()

    def _remove(self) -> None:
        if self._session.project.variables[self._name].current:
            cleared = clear_overrides(self._session.project, self._name, self._chosen)
            self._session.commit("clear override", cleared, self._name)
        self.accept()


class FallbacksDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Thin, Blank and Unseen Values")
        self._session = session
        captions = {choice: choice.in_words.capitalize() for choice in Fallback}
        self.choices = {
            which: Choice(captions, lambda _: None, tip) for which, tip in _FALLBACK_HELP.items()
        }
        for which, choice in self.choices.items():
            choice.show_value(getattr(session.project.fallbacks, which))
        self.reason = QLineEdit(placeholderText="For the change log")
        self.apply_button = button("Apply", self._apply, "primary")
        fields = {f"{which.title()} values go to": box for which, box in self.choices.items()}
        note = (
            "This holds for every variable. A bin that you override or merge by hand stays as you "
            "set it. Blanks that training never had count as unseen."
        )
        self.lay_out(
            label(note, wrap=True),
            form({**fields, "Reason": self.reason}),
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), self.apply_button),
            size=(420, 230),
        )
        self.apply_button.setDefault(True)
        self.choices["thin"].setFocus()

    def _apply(self) -> None:
        wanted = Fallbacks(**{which: choice.value for which, choice in self.choices.items()})
        _apply_fallbacks(self._session, wanted, self.reason.text())
        self.accept()


def _apply_fallbacks(session: Session, wanted: Fallbacks, reason: str) -> None:
    """In the background, since it touches every variable."""
    before = session.project

    def done(changed: Project) -> None:
        if session.project is not before:
            _apply_fallbacks(session, wanted, reason)
        elif changed is not before:
            session.commit("set fallbacks", changed)
            session.undo_stack.amend(with_step_reason(before, session.project, reason))
            session.changed.emit()

    session.tasks.start("fallbacks", "", lambda _: set_fallbacks(before, wanted), done)


def _short(bin_label: str) -> str:
    text = with_infinity(bin_label)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
