"""The preview of a card that is being imported, which asks what its file leaves open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.gui.pages.model.inherited import SCALE, Place, card_fields, card_places
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.session import Session
from scoredesk.gui.shell.card_questions import CardQuestions
from scoredesk.gui.tasks import Tasks
from scoredesk.gui.widgets.banner import Banner, show_lines
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    card,
    column,
    form,
    label,
    row,
    side_panel,
)
from scoredesk.gui.widgets.table import TableView
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.reading import ReadCard
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.import_card import Imported, add_card, new_from_card, read, unmatched_variables
from scoredesk.model.card import Scorecard, current_card
from scoredesk.project.read_options import Misread
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

_PLACES = {True: "This project, as one more model", False: "A new project, without data"}


@dataclass(frozen=True)
class _Tried:
    """The card `alone` is shown even where it cannot join the project that it was tried `on`."""

    found: ReadCard
    alone: Imported
    on: Project | None
    result: Imported | ScoreDeskError


def _try(
    path: Path, choices: CardChoices, project: Project | None, dataset: Dataset | None, _: Progress
) -> _Tried:
    found = read(path, choices, project, dataset)
    alone = new_from_card(found, replace(choices, names={}))
    try:
        result = alone if project is None else add_card(project, dataset, found, choices)
    except ScoreDeskError as error:
        return _Tried(found, alone, project, error)
    return _Tried(found, alone, project, result)


class CardPreview(Dialog):
    """`open_alone` is given a new project. A card that joins the session's is one step of undo."""

    def __init__(
        self,
        parent: QWidget,
        path: Path,
        session: Session | None,
        open_alone: Callable[[Project], object],
    ) -> None:
        super().__init__(parent, f"Import {path.name}")
        self._path, self._session, self._open_alone = path, session, open_alone
        self._tried: _Tried | None = None
        self._accept_when_read = self._half_a_scale = False
        self.tasks = Tasks(self)
        self.questions, self.table = CardQuestions(self._start), TableView("Card")
        self.table.fitting.wrap(0, 1)
        self.problem, self.notices, self.facts = Banner(), Banner(), ElidedLabel("muted")
        target = session.project.target if session else None
        can_join = session is not None and (target is None or target.kind is Kind.BINARY)
        places = {joins: text for joins, text in _PLACES.items() if can_join or not joins}
        self.place = Choice(places, lambda _: self._start(), "Data lets the card be evaluated.")
        self.import_button = button("Import", self.accept, "primary")
        self.heading = label("What the file leaves open", "heading")
        self.heading.hide()
        panel = side_panel(
            form({"Into": self.place}), 4, self.heading, self.questions, STRETCH, width=340
        )
        shown = column(self.problem, self.notices, card(column(self.table, margin=2)), spacing=6)
        shown.setStretch(2, 1)
        self.lay_out(
            column(label(path.name[:60], "title"), self.facts, spacing=0),
            row(shown, panel),
            row(STRETCH, button("Cancel", self.reject), self.import_button),
            size=(1060, 640),
        )
        self._start()

    def accept(self) -> None:
        """An answer may have just been typed, and binning may have moved the project on."""
        self.import_button.setFocus()
        tried, session = self._tried, self._session
        behind = tried and tried.on and session and session.project is not tried.on
        if behind:
            self._start()
        if self.tasks.running:
            self._accept_when_read = True
        elif tried and isinstance(tried.result, Imported):
            super().accept()
            if tried.on is None:
                self._open_alone(tried.result.project)
            elif session is not None:
                session.commit("import card", tried.result.project)
                session.page_wanted.emit(PageId.MODEL)

    def done(self, result: int) -> None:
        self.tasks.stop_all()
        super().done(result)

    def _start(self) -> None:
        answers, self._accept_when_read = dict(self.questions.answers), False
        self._half_a_scale = 0 < sum(answers.get(part) is not None for part in SCALE) < len(SCALE)
        session = self._session if self.place.value else None
        if self._half_a_scale:  # while it is being typed
            answers |= dict.fromkeys(SCALE)
        try:
            choices = CardChoices.given(answers | ({} if session else {"names": None}))
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        project = session.project if session else None
        dataset = session.dataset if session and session.has_data else None
        job = partial(_try, self._path, choices, project, dataset)
        self.tasks.start("read", "Reading", job, self._show, self._failed)

    def _show(self, tried: _Tried) -> None:
        self._tried, result = tried, tried.result
        shown = current_card(tried.alone.project)
        low, high = map(shown.show, shown.range)
        count = counted(len(shown.names), "variable")
        self.facts.setText(f"Read as {tried.found.kind} · {count} · scores from {low} to {high}")
        *fields, points = card_fields(shown, counted=False)
        can_type = partial(self._option_at, shown, tried.found)
        points = replace(
            points,
            editable=lambda place: bool(can_type(place)),
            edit=lambda place, text: self.questions.set_for(
                can_type(place), shown.names[place[0]], text.strip() or None
            ),
        )
        self.table.show_rows([*fields, points], card_places(shown))
        self._ask([doubt.option for doubt in tried.found.doubts])
        if tried.on is not None:
            lacking = unmatched_variables(tried.found, tried.on)
            self.questions.ask_for_columns(lacking, list(tried.on.variables))
            self._ask(["names"] if lacking else [])
        doubts = (result if isinstance(result, Imported) else tried.alone).doubts
        show_lines(self.notices, [doubt.text for doubt in doubts], warning=True)
        half = (
            "A scale needs all three of base points, base odds and PDO."
            if self._half_a_scale
            else ""
        )
        self.problem.show_error(half if isinstance(result, Imported) else _cause(result))
        self.import_button.setEnabled(not self.problem.text)
        if self._accept_when_read and not self.problem.text:
            self.accept()

    def _option_at(self, shown: Scorecard, found: ReadCard, place: Place) -> str:
        """The choice that gives this bin its points, if the file does not."""
        name, bins = (
            shown.names[place[0]] if place[0] >= 0 else "",
            shown.characteristics[place[0]].bins,
        )
        homes = {"blank": bins.missing_bin, "unlisted": bins.homes[-1]}
        left_open = (doubt.option for doubt in found.doubts if name in doubt.variables)
        return next((option for option in left_open if homes.get(option) == place[1]), "")

    def _ask(self, options: list[str]) -> None:
        self.questions.ask(options)
        if any(options):
            self.heading.show()

    def _failed(self, error: ScoreDeskError) -> None:
        self._tried = None
        self._ask([error.option] if isinstance(error, Misread) else [])
        self.problem.show_error(_cause(error))
        self.import_button.setEnabled(False)
        self.notices.hide()
        self.facts.clear()
        self.table.show_rows([], [])


def _cause(error: ScoreDeskError) -> str:
    return error.cause if isinstance(error, Misread) else str(error)
