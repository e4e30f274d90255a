"""An open project: its data, its undo stack, and the jobs that keep its bins up to date."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.core.target import Kind
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset, assignment_key
from scoredesk.engines.engine import EngineError
from scoredesk.gui.tasks import Tasks
from scoredesk.io.project_file import ProjectFile
from scoredesk.jobs.bin import (
    Rebinned,
    adopt_draw,
    adopt_rebinned,
    adopt_waiting,
    bin_waiting,
    draw_samples,
    rebin,
    to_rebin,
)
from scoredesk.jobs.fit import adopt_fit, fit
from scoredesk.model.card import Scorecard, make_scorecard
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.candidates import open_model
from scoredesk.project.change_log import logged, losses, with_losses_logged
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import changed_since_fit, fit_inputs_of
from scoredesk.project.inherited_bins import to_refit
from scoredesk.project.state import Project
from scoredesk.project.undo import Step, UndoStack
from scoredesk.runtime.parallel import Progress
from scoredesk.runtime.priority import right_of_way

FIT_DROPPED = "The project changed during the fit, so its result was dropped."


class Session(QObject):
    """Only the GUI thread commits. Pages read `project` and redraw on `changed`.

    `assignment` is None until the rows are divided under the present settings; if they cannot
    be, `setup_problem` says why. It is the census of all the rows, and so does not line up with an
    engine's sample. `tasks` holds this project's jobs, which end when it closes.
    `saved` is the project as a file has it, or as it came; None if no file has anything of it.
    """

    changed = Signal()
    # A fit has started, or has ended without changing the project.
    fit_changed = Signal()
    # A line for the status bar.
    said = Signal(str)
    # A `PageId`, to bring that page forward.
    page_wanted = Signal(object)
    # A variable's name, to show it in the editor.
    variable_wanted = Signal(str)
    # The analyst wants to say where the data is, or to change how it is read.
    data_wanted = Signal()
    import_options_wanted = Signal()
    # The analyst wants an engine's table opened again, since it has changed.
    recount_wanted = Signal()

    def __init__(
        self,
        project: Project,
        dataset: Dataset,
        registry: Registry,
        path: Path | None = None,
        notices: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.undo_stack = UndoStack(project)
        self.dataset, self.registry, self.notices = dataset, registry, notices
        self.file = None if path is None else ProjectFile.as_it_is(path)
        # What the data file says of its columns; why there are no rows; the text that was pasted.
        self.descriptions: Mapping[str, str] = {}
        self.data_problem = ""
        self.pasted: bytes | None = None
        self.tasks = Tasks(self)
        self.tasks.query_title = "Counting the rows" if project.data.sampled else ""
        self.assignment: SampleAssignment | None = None
        self.setup_problem = ""
        self.paused = False
        self.saved: Project | None = project
        self._divided_for: Hashable = None
        self._refitted: Project | None = None
        self._card: tuple[Model, Scorecard] | None = None
        self._catch_up()

    @property
    def project(self) -> Project:
        return self.undo_stack.project

    @property
    def has_data(self) -> bool:
        """False while the project's data file is not found: `assignment` then stays None."""
        return len(self.dataset.frame.columns) > 0

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def can_read_again(self) -> bool:
        path = self.project.data.path if self.project.data.engine is None else None
        return bool(self.pasted or (path and (self.has_data or Path(path).exists())))

    @property
    def find_data_text(self) -> str:
        """For a button that emits `data_wanted`."""
        return "Connect…" if self.project.data.server else "Find the data…"

    @property
    def sample(self) -> str:
        """The rows at hand, as "a sample of … rows". Empty if they are all, or there are none."""
        return self.dataset.which_rows(self.project) if self.has_data else ""

    @property
    def why_paused(self) -> str:
        lost = any(stall.error for stall in self.tasks.stalled.values())
        return "Binning has stopped" if lost else "Binning was cancelled"

    @property
    def unsaved(self) -> bool:
        return self.project is not self.saved

    @property
    def rebinning(self) -> list[str]:
        """The keys of the jobs that `rebin` has started."""
        return [key for key in self.tasks.running if key.startswith("rebin")]

    @property
    def can_fit(self) -> bool:
        return bool(self.assignment and self.project.predictors and not self.project.pending)

    @property
    def fitting(self) -> bool:
        return "fit" in self.tasks.running

    @property
    def card(self) -> Scorecard | None:
        """The open model's, even if that is out of date. Kept, since a drag asks at every step."""
        model, scaling = self.project.model, self.project.scaling
        if model is None or model.kind is not Kind.BINARY or not model.terms:
            return None
        if self._card is None or self._card[0] is not model or self._card[1].scaling != scaling:
            self._card = model, make_scorecard(model, scaling)
        return self._card[1]

    def mark_saved(self, project: Project | None, file: ProjectFile | None) -> None:
        self.saved, self.file = project, file
        self.changed.emit()

    @right_of_way()
    def commit(
        self, label: str, project: Project, variable: str | None = None, same_gesture: bool = False
    ) -> None:
        """Make one undoable step. The label reads after "Undo", as in "move cut"."""
        if project != self.project:
            if project.model_name != self.project.model_name:
                self._drop_rebinning()
            self._tell_losses(project)
            self.undo_stack.push(Step(project, label, variable), same_gesture=same_gesture)
            self._announce()

    def amend(self, project: Project) -> None:
        """Change the present step, for what cannot be undone."""
        self.undo_stack.amend(project)
        self._announce()

    def undo(self) -> None:
        if self.undo_stack.to_undo:
            self._travelled("Undid", self.undo_stack.undo())

    def redo(self) -> None:
        if self.undo_stack.to_redo:
            self._travelled("Redid", self.undo_stack.redo())

    def rebin(
        self,
        label: str,
        method: Method,
        names: Sequence[str] | None,
        replace_hand_edits: bool,
        failed: Callable[[ScoreDeskError], object],
    ) -> None:
        """Bin some variables by a method or, with None, make it the project's and bin them all."""
        chosen = to_rebin(self.project, names, replace_hand_edits)
        only = chosen[0] if names is not None and len(chosen) == 1 else None

        def done(rebinned: Rebinned) -> None:
            self.commit(label, adopt_rebinned(self.project, rebinned), only)
            if only is None:
                counts = {
                    "binned": len(chosen) - len(rebinned.failures),
                    "hand-edited kept": rebinned.kept,
                    "failed": len(rebinned.failures),
                }
                self.said.emit(
                    "Variables: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)
                )

        given = self.project, self.dataset, self.registry
        job = partial(rebin, *given, method, names, replace_hand_edits)
        key = f"rebin {chosen[0] if len(chosen) == 1 else ''}"
        cancelled = ScoreDeskError(f"Binning with {method.binner!r} was cancelled.")
        again = partial(self.rebin, label, method, names, replace_hand_edits, failed)

        def stopped(error: ScoreDeskError) -> None:
            if isinstance(error, EngineError):
                self.tasks.stall(key, error, again)
            else:
                failed(error)

        self.tasks.start(key, "Binning", job, done, stopped, partial(failed, cancelled))

    def fit(
        self, failed: Callable[[str], object] | None = None, after_edit: str | None = None
    ) -> None:
        """Fit the model, and keep it unless something that it learnt from has changed meanwhile.

        With `after_edit`, the label of the step just made, the model becomes part of that step.
        """
        self.commit("new model", to_refit(self.project))
        before = self.project

        def done(adopted: Project) -> None:
            same_step = after_edit is not None and self.project is before
            self.commit(after_edit or "fit model", adopted, same_gesture=same_step)
            if model := open_model(adopted, before.model_name).model:
                self.said.emit(
                    f"Selected {len(model.terms):,} of {len(model.selection_results):,} variables"
                )

        self._start_fit(
            done, failed or self.tasks.failed.emit, partial(self.said.emit, FIT_DROPPED)
        )

    def _start_fit(
        self,
        done: Callable[[Project], object],
        failed: Callable[[str], object],
        dropped: Callable[[], object] = lambda: None,
    ) -> None:
        """`done` gets the project as it is by then, with the new model."""
        before = self.project

        @right_of_way()
        def ended(fitted: Project) -> None:
            now = self.project
            if adopted := adopt_fit(now, before, fitted):
                done(adopted)
            else:
                dropped()
            if self.project is now:
                self.fit_changed.emit()

        def stopped(error: ScoreDeskError) -> None:
            if isinstance(error, EngineError):
                self.tasks.stall("fit", error, self.fit)
            else:
                failed(str(error))
            self.fit_changed.emit()

        job = partial(fit, before, self.dataset, self.registry)
        self.tasks.start("fit", "Fitting", job, ended, stopped, self.fit_changed.emit)
        self.fit_changed.emit()

    def open_model(self, name: str) -> None:
        self.commit("open model", open_model(self.project, name))

    def resume(self) -> None:
        """Go on dividing and binning, after the analyst cancelled that or an engine failed."""
        self.paused = False
        if (
            self.assignment is None
            and not self.setup_problem
            and "divide" not in self.tasks.running
        ):
            self._divided_for = None
        self._announce()

    def try_again(self) -> None:
        """Take up every job that has stalled."""
        self.tasks.try_again()
        self.changed.emit()

    def _travelled(self, verb: str, step: Step) -> None:
        self._drop_rebinning()
        self._announce()
        if step.variable is not None:
            self.variable_wanted.emit(step.variable)
        self.said.emit(f"{verb} {step.label}" + (f" in {step.variable}" if step.variable else ""))

    def _drop_rebinning(self) -> None:
        """A run begun in the state just left would commit on top of this one."""
        for key in (
            *self.rebinning,
            *(one for one in self.tasks.stalled if one.startswith("rebin")),
        ):
            self.tasks.drop(key)

    def _tell_losses(self, changed: Project) -> None:
        if lost := losses(self.project, changed):
            self.said.emit(" ".join(lost))

    def _refit_joint_card(self) -> None:
        """Its bins have no meaning apart from its points, so an edit's step takes in the refit."""
        before, model = self.project, self.project.model
        edited = self.undo_stack.to_undo and before is not self._refitted and self.can_fit
        if not (edited and model and model.joint and model.fit_inputs == fit_inputs_of(before)):
            return
        self._refitted = before

        def done(adopted: Project) -> None:
            self._refitted = logged(self.project, adopted, "fit model")
            self.amend(self._refitted)

        if changed_since_fit(before):
            self._start_fit(done, self.tasks.failed.emit)

    def _announce(self) -> None:
        self._catch_up()
        self._refit_joint_card()
        self.changed.emit()

    def _catch_up(self) -> None:
        """Divide the rows if the settings have changed, and then bin whatever is waiting."""
        project, dataset, registry = self.project, self.dataset, self.registry

        def divide(progress: Progress) -> tuple[Project, SampleAssignment]:
            drawn = draw_samples(project, dataset, progress)
            return drawn, dataset.census(drawn, progress)

        if assignment_key(project) != self._divided_for:
            self._divided_for = assignment_key(project)
            self.assignment, self.setup_problem, self.paused = None, "", False
            self.tasks.drop("pending")
            self.tasks.drop("divide")
            if project.target is not None and self.has_data:
                stop = partial(self._stop, "divide")
                self.tasks.start("divide", "", divide, self._divided, stop, stop)
        if ("pending" in self.tasks.running or self.paused) and not project.pending:
            self.tasks.drop("pending")  # an undo has made it needless
            self.paused &= self.assignment is None or bool(self.setup_problem)
        if self.assignment is None or self.paused or "pending" in self.tasks.running:
            return

        if project.pending:
            self.tasks.start(
                "pending",
                "Binning",
                partial(bin_waiting, project, dataset, registry),
                partial(self._binned, project),
                partial(self._stop, "pending"),
                on_cancel=partial(self._stop, "pending"),
            )

    def _divided(self, found: tuple[Project, SampleAssignment]) -> None:
        (drawn, self.assignment), now = found, self.project
        if (adopted := adopt_draw(now, drawn)) is not now:
            self.undo_stack.amend(adopted)
            self._divided_for = assignment_key(self.project)
            if drawn.broken_seal != now.broken_seal:
                self.said.emit("That breaks the test sample's seal. Undo takes it back.")
            if self.saved is now:  # a record of the samples that it already had is no work to lose
                self.saved = self.project
        self._announce()

    @right_of_way()
    def _binned(self, before: Project, binned: Project) -> None:
        if before.model_name == self.project.model_name:
            adopted = adopt_waiting(self.project, before, binned)
            self._tell_losses(adopted)
            self.undo_stack.amend(with_losses_logged(self.project, adopted))
        self._announce()

    def _stop(self, key: str, error: ScoreDeskError | None = None) -> None:
        """Neither cancelling nor an engine's failure is a fault of the set-up."""
        if error is None or isinstance(error, EngineError):
            self.tasks.stall(key, error, self.resume)
        else:
            self.setup_problem = str(error)
        self.paused = True
        self.changed.emit()
