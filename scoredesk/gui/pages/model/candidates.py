"""The Model page's commands for its named models: making, naming, choosing and dropping them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QInputDialog, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import FitMethod
from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.session import FIT_DROPPED, Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.jobs.compare import remove_incumbent
from scoredesk.jobs.fit import fit_each
from scoredesk.model.choices import with_choices
from scoredesk.project import candidates
from scoredesk.project.state import Project

_MENU = "&Models"


class CandidateEdits:
    """`subject` names the model or incumbent that the analyst has in hand."""

    def __init__(self, page: QWidget, work: Work, subject: Callable[[], str]) -> None:
        self._page, self._work, self._subject = page, work, subject

    @property
    def _session(self) -> Session:
        return self._work.session

    @property
    def project(self) -> Project:
        return self._session.project

    @property
    def model(self) -> str | None:
        return self._subject() if self._subject() in self.project.candidates else None

    @property
    def can_fit_joint(self) -> bool:
        return self._session.can_fit and self._work.kind is Kind.BINARY

    @property
    def is_challenger(self) -> bool:
        return self.model not in (None, self.project.champion)

    @property
    def can_open(self) -> bool:
        return self.model not in (None, self.project.model_name)

    @property
    def can_delete(self) -> bool:
        return self._subject() != self.project.champion

    @property
    def can_fit_each(self) -> bool:
        return self._session.can_fit and len(self.project.candidates) > 1

    def open(self) -> None:
        self._session.open_model(self._subject())

    def make_champion(self) -> None:
        self._edit("choose champion", candidates.set_champion)

    def fit_each(self) -> None:
        session, before = self._session, self.project

        def done(fitted: Project) -> None:
            if session.project is before:
                session.commit("fit models", fitted)
            else:
                session.said.emit(FIT_DROPPED)

        job = partial(fit_each, before, session.dataset, session.registry)
        session.tasks.start("fit each", "Fitting", job, done, self._work.failed)

    def fit_joint(self) -> None:
        def edit(project: Project) -> Project:
            own = candidates.model_to_fit(project, candidates.unused_name(project, "Joint"))
            return with_choices(own, method=FitMethod.JOINT)

        if self._commit("fit a joint card", edit):
            self._work.fit("fit a joint card")

    def copy(self) -> None:
        offered = candidates.unused_name(self.project)
        if name := self._ask("New Model", "A copy of the open model, named:", offered):
            self._commit("copy model", partial(candidates.copy_model, name=name))

    def rename(self) -> None:
        old = self._subject()
        if new := self._ask("Rename Model", "Name:", old):
            self._commit("rename model", partial(candidates.rename_model, old=old, new=new))

    def delete(self) -> None:
        if self.model:
            self._edit("delete model", candidates.delete_model)
        else:
            self._edit("remove incumbent", remove_incumbent)

    def _edit(self, label: str, edit: Callable[[Project, str], Project]) -> None:
        self._commit(label, lambda project: edit(project, self._subject()))

    def _commit(self, label: str, edit: Callable[[Project], Project]) -> bool:
        self._work.problem = ""
        try:
            self._session.commit(label, edit(self.project))
        except ScoreDeskError as error:
            self._work.failed(error)
        return not self._work.problem

    def _ask(self, title: str, question: str, offered: str) -> str:
        text, accepted = QInputDialog.getText(self._page, title, question, text=offered)
        return text if accepted else ""


def candidate_commands(edits: Callable[[], CandidateEdits]) -> list[Command]:
    entry = partial(Command, submenu=_MENU)
    return [
        Command(
            "joint",
            "Fit a &Joint Card",
            lambda: edits().fit_joint(),
            ("Shift+F5",),
            "Find bins and points together, as a new model beside this one",
            lambda: edits().can_fit_joint,
        ),
        entry(
            "copy-model",
            "&New Model…",
            lambda: edits().copy(),
            ("Ctrl+Shift+N",),
            "Copy the open model, to try other bins or settings without losing it",
            lambda: edits().project.target,
        ),
        entry(
            "open-model",
            "&Open Model",
            lambda: edits().open(),
            tip="Work on this model's bins and settings",
            enabled=lambda: edits().can_open,
        ),
        entry(
            "rename-model",
            "&Rename Model…",
            lambda: edits().rename(),
            enabled=lambda: edits().model,
        ),
        entry(
            "champion",
            "Make &Champion",
            lambda: edits().make_champion(),
            tip="Make this the model that scores and is exported",
            enabled=lambda: edits().is_challenger,
        ),
        entry(
            "delete-model",
            "&Delete",
            lambda: edits().delete(),
            tip="Drop this model, or take this incumbent out of the comparison",
            enabled=lambda: edits().can_delete,
        ),
        entry(
            "fit-each",
            "&Fit All That Are Out of Date",
            lambda: edits().fit_each(),
            enabled=lambda: edits().can_fit_each,
            starts_group=True,
        ),
    ]
