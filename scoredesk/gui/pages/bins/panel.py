"""The right of the Bins page: the binner and its limits, rounding, and the layers of evidence."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from scoredesk.binning.evidence.study import Study
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.core.overrides import FIGURE_NAMES, Fallback
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence, Layer, inputs_of
from scoredesk.gui.pages.bins.method_form import MethodForm
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Text
from scoredesk.gui.widgets.layout import STRETCH, button, column, label, plain_tip, row, side_panel
from scoredesk.jobs.bin import hold_to_limits
from scoredesk.jobs.edit_bins import round_cuts
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Project
from scoredesk.runtime.parallel import Progress

LAYER_NAMES = {
    Layer.INTERVALS: "Confidence intervals",
    Layer.VALIDATION: "Validation sample",
    Layer.BOOTSTRAP: "Bootstrap the cuts",
}


class Panel(QWidget):
    def __init__(self, editor: Editor, evidence: Evidence, commands: Actions) -> None:
        super().__init__()
        self._editor, self._evidence, self._session = editor, evidence, editor.session
        self.form = MethodForm(editor.session.registry, self._method_changed)
        self.problem, self.notices, self.effect = Banner(), Banner(), Banner()
        self.lost = Banner()
        self._followed: tuple[str | None, Binning | None] = None, None
        self.fallbacks = button("", commands["fallbacks"].trigger, "link")
        self.fallbacks.setAccessibleName("Thin, blank and unseen values")
        self.fallbacks.setToolTip(plain_tip(commands["fallbacks"].toolTip()))
        self.fallbacks.hide()
        self.effect.setToolTip(
            plain_tip(
                "The model refitted with the same variables, beside the one last fitted. It is "
                "only a look: the Model page fits it for good."
            )
        )
        self.replace_edits = QCheckBox("Replace hand edits too")
        self.replace_edits.setToolTip(
            plain_tip(
                "Otherwise a change of limits, or Bin all, leaves hand-edited bins alone, "
                "and Re-bin keeps the override of any bin that stays as it was."
            )
        )
        self.buttons = {
            command: button(text, commands[command].trigger)
            for command, text in {
                "rebin": "Re-bin",
                "bin-all": "Bin all",
                "round": "Round cuts",
            }.items()
        }
        self.step = Text("to: auto", lambda _: None, "The cuts become multiples of this.")
        self.step.setAccessibleName("Round to")
        self.step.returnPressed.connect(self.round_cuts)
        self.layers = {layer: QCheckBox(name) for layer, name in LAYER_NAMES.items()}
        for layer, box in self.layers.items():
            box.clicked.connect(commands[layer].trigger)
        for command, control in (*self.buttons.items(), *self.layers.items()):
            control.setToolTip(plain_tip(commands[command].toolTip()))
        sample = editor.session.sample
        self.sample = label(f"The bootstrap resamples {sample}.", "muted", True)
        self.sample.hide()
        rounding = row(self.buttons["round"], self.step)
        rounding.setStretch(0, 1)
        rounding.setStretch(1, 1)
        content = side_panel(
            label("Binner", "heading"),
            self.form,
            self.problem,
            row(self.buttons["rebin"], self.buttons["bin-all"]),
            self.replace_edits,
            rounding,
            self.fallbacks,
            self.lost,
            label("Will it hold?", "heading"),
            column(*self.layers.values(), spacing=4),
            self.sample,
            self.effect,
            self.notices,
            STRETCH,
            width=224,
        )
        self.setLayout(column(content))
        self.setFixedWidth(content.width())
        editor.settled.connect(self._follow)

    def rebin(self, label: str, names: list[str] | None, method: Method | None = None) -> None:
        also_edits = self.replace_edits.isChecked()
        self.problem.hide()
        self._session.rebin(
            label, method or self.form.method, names, also_edits, self.problem.show_error
        )

    def round_cuts(self) -> None:
        study, before = self._editor.study, self._editor.committed
        if study is None or before is None:
            return
        self.problem.hide()
        try:
            step = read_number(self.step.text()) if self.step.text().strip() else None
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return

        def done(binning: Binning) -> None:
            project, name = self._session.project, study.name
            if self._is_unchanged(study):
                self._session.commit(
                    "round cuts", settings.set_binning(project, name, binning), name
                )
                old, new = before.tally, binning.tally
                price = f"{STRENGTH_NAMES[old.kind]} {old.strength:z.4f} → {new.strength:z.4f}"
                self._session.said.emit(" ".join([*binning.notices, price]))

        job = partial(round_cuts, study, step)
        self._session.tasks.start(
            f"rebin {study.name}", "Rounding", job, done, self.problem.show_error
        )
        if self.step.hasFocus():
            self._editor.focus_wanted.emit()

    def _method_changed(self, method: Method) -> None:
        session, name, study = self._session, self._editor.name, self._editor.study
        if name is None:
            return
        if not session.project.variables[name].hand_edited or self.replace_edits.isChecked():
            self.rebin("re-bin", [name], method)
            return
        self.problem.hide()

        def commit(project: Project) -> None:
            session.commit("change limits", project, name)
            session.said.emit(f"The hand edits of {name} stay. Re-bin replaces them.")

        def hold(study: Study) -> None:
            def done(held: Project) -> None:
                now, binning = session.project, held.variables[name].binning
                if binning is not None and self._is_unchanged(study):
                    commit(settings.set_binning(now, name, binning))
                elif name in now.predictors and now.variables[name].current:
                    hold(replace(study, project=now))  # edited meanwhile

            def job(_: Progress) -> Project:
                return hold_to_limits(study.project, name, method, study)

            session.tasks.start(f"rebin {name}", "", job, done, self.problem.show_error)

        if study is None:
            commit(hold_to_limits(session.project, name, method, None))
        else:
            hold(study)

    def _is_unchanged(self, study: Study) -> bool:
        """Whether the variable still has the bins, rows and limits that a job started from."""
        project = self._session.project
        return (
            study.name in project.predictors
            and inputs_of(replace(study, project=project)) == inputs_of(study)
            and project.variables[study.name].current is study.binning
        )

    def _follow(self) -> None:
        session, name, binning = self._session, self._editor.name, self._editor.committed
        project, evidence = session.project, self._evidence
        self.setEnabled(name is not None and session.assignment is not None)
        if name is None or project.target is None:
            return
        variable = project.variables[name]
        numeric = variable.type is ColumnType.NUMBER
        has_cuts = numeric or variable.type is ColumnType.ORDERED
        if name != self._followed[0] or binning is not self._followed[1]:
            self._followed = name, binning
            self.problem.hide()
        if self.problem.text:
            self.form.show_again()
        elif not session.rebinning:
            usual = binning.min_share if binning else 0.05
            self.form.show_method(project.method_for(name), project.target.kind, has_cuts, usual)
        self.buttons["rebin"].setText("Re-optimise" if variable.pins else "Re-bin")
        for control in (self.buttons["round"], self.step):
            control.setEnabled(numeric)
        self.layers[Layer.BOOTSTRAP].setEnabled(has_cuts)
        for layer, box in self.layers.items():
            box.setChecked(
                layer in evidence.layers
                and (layer is not Layer.VALIDATION or evidence.has_validation)
            )
        held = (
            LAYER_NAMES[Layer.VALIDATION] if evidence.has_validation else "Hold out validation rows"
        )
        self.layers[Layer.VALIDATION].setText(held)
        failure = variable.failure if binning else ""
        if failure := failure or evidence.validation.problem or evidence.bootstrap.problem:
            self.notices.show_error(failure)
        elif binning and binning.rough:
            self.notices.show_notice(
                "The new cut lies inside a step of the grid, so the figures beside it are "
                "approximate until the rows are counted again."
            )
        else:
            self.notices.show_notice("\n".join(binning.notices) if binning else "")
        self.lost.show_warning("\n".join(binning.lost) if binning else "")
        rules = [
            f"{which.title()}: {choice.in_words}"
            for which, choice in vars(project.fallbacks).items()
            if choice is not Fallback.OWN
        ]
        self.fallbacks.setText("\n".join(rules))
        self.fallbacks.setVisible(bool(rules) and project.target.kind in FIGURE_NAMES)
        self.sample.setVisible(bool(session.sample) and Layer.BOOTSTRAP in evidence.layers)
        self._show_effect()

    def _show_effect(self) -> None:
        computed = self._evidence.effect
        if computed.value is not None:
            alarming = computed.value.flipped or computed.value.lost
            show = self.effect.show_warning if alarming else self.effect.show_notice
            show(f"Effect on the model\n{computed.value}")
        elif computed.problem:
            self.effect.show_warning(f"The model cannot be refitted. {computed.problem}")
        elif computed.waiting:
            # As many lines as the answer will have, so that nothing below jumps.
            lines = max(self.effect.text.count("\n"), 1)
            self.effect.show_notice("Effect on the model\nRefitting…" + "\n" * (lines - 1))
        else:
            self.effect.hide()
