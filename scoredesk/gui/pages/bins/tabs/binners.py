"""Every binner's bins for the current variable, beside the hand-made ones. A click adopts one."""

from dataclasses import replace
from functools import partial

from scoredesk.binning.evidence.binners import HAND, Trial, compare_binners
from scoredesk.binning.evidence.study import Study
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import inputs_of
from scoredesk.gui.pages.bins.tabs.tab import EvidenceTab
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.layout import column, label
from scoredesk.gui.widgets.table import ClickedTable, Field
from scoredesk.plugin_host.calling import is_built_in
from scoredesk.project import settings
from scoredesk.project.ordering import cuts_of

_RUNNING = "Running…"
HELD_OUT_HELP = (
    "Held-out figures come from five folds of the training rows, each judged by bins learnt from "
    "the other four. Noise gives zero or less. Hand-made bins have seen every fold, which "
    "flatters them."
)


def adopt_trial(session: Session, name: str, trial: Trial) -> None:
    if trial.binning is not None:
        step = (
            "take the hand-made bins" if trial.binner == HAND else f"take the {trial.binner} bins"
        )
        session.commit(step, settings.set_binning(session.project, name, trial.binning), name)
        how = HAND if trial.binner == HAND else f"with {trial.binner}"
        session.said.emit(f"{name} has the bins made {how}.")


class BinnersTab(EvidenceTab):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        # One job for the built-in binners, and one for each other, which then holds up only itself.
        self._jobs: dict[tuple[str, ...], Computed[list[Trial]]] = {}
        self._trials: dict[str, Trial] = {}
        self._compared: tuple[object, Binning | None] = None, None
        self.table = ClickedTable("Binners", self._adopt)
        self.sample = label(f"Held-out figures are of {editor.session.sample}.", "muted")
        self.sample.setContentsMargins(6, 0, 6, 4)
        self.set_content(column(self.table, self.sample, spacing=2))
        self.sample.setVisible(bool(editor.session.sample))

    def stop(self) -> None:
        for job in self._jobs.values():
            job.drop()

    def draw(self, study: Study) -> str:
        rows, _, *rest = inputs_of(study)
        own, setting = study.binning, (rows, study.method.limits, rest)
        # Hand-made bins stay on offer while the analyst tries the others.
        hand = (
            own if own.hand_edited else self._compared[1] if self._compared[0] == setting else None
        )
        self._compared = setting, hand
        if hand is not None:
            study = replace(study, project=settings.set_binning(study.project, study.name, hand))
        inputs = setting, hand and hand.bins, study.method.options
        self._trials = by_id = self._find(study, inputs)
        trials = list(by_id.values())
        if not any(trial.binning or trial.failure for trial in trials):
            return "Running each binner in five folds…"
        strength = STRENGTH_NAMES[own.tally.kind]
        top = max((trial.held_out for trial in trials if trial.held_out is not None), default=None)

        def taken(binner: str) -> bool:
            return binner == (HAND if own.hand_edited else own.method.binner)

        def cuts(binner: str) -> str:
            binning = by_id[binner].binning
            if binning is None:
                return by_id[binner].failure or _RUNNING
            if study.totals.unordered:
                return "; ".join(" | ".join(group[:20]) for group in binning.bins.groups or ())
            return ", ".join(map(self.editor.cut_name, cuts_of(binning.bins, study.order)))

        def figure(at: int, title: str, width: float, explanation: str) -> Field:
            return Field(title, lambda binner: by_id[binner].texts[at], width, True, explanation)

        held_out = figure(2, f"Held-out {strength}", 7, HELD_OUT_HELP)
        fields = [
            Field("Binner", str, 13, tip=lambda _: "Click to take these bins.", bold=taken),
            Field(
                "Groups" if study.totals.unordered else "Cuts",
                cuts,
                tip=cuts,
                colour=lambda binner: "error" if by_id[binner].failure else None,
            ),
            figure(0, "Bins", 3, "Intervals or groups."),
            figure(1, f"Training {strength}", 7, "On the rows that the bins were learnt from."),
            replace(held_out, bold=lambda binner: by_id[binner].held_out == top),
            figure(3, "Time", 7, "To bin the training rows once they are sorted."),
        ]
        self.table.show_rows(fields, list(by_id))
        return ""

    def _find(self, study: Study, inputs: object) -> dict[str, Trial]:
        """Each binner's trial as far as it is known. One that is still running is empty."""
        binners = study.registry.binners_in_order
        own = tuple(binner.id for binner in binners if is_built_in(binner))
        groups = [own, *((binner.id,) for binner in binners if binner.id not in own)]
        for gone in self._jobs.keys() - groups:
            self._jobs.pop(gone).drop()
        trials = {binner.id: Trial(binner.id) for binner in binners}
        for group in groups:
            if group not in self._jobs:
                tasks, key = self.editor.session.tasks, f"binners {group}"
                self._jobs[group] = Computed(tasks, key, self.follow, "Comparing binners", kept=16)
            job = self._jobs[group]
            found = job.want(inputs, partial(compare_binners, study, among=group))
            for trial in found or [Trial(binner, failure=job.problem) for binner in group]:
                trials[trial.binner] = trial
        return trials

    def _adopt(self, binner: str) -> None:
        if self._trials[binner].failure:
            self.editor.session.said.emit(self._trials[binner].failure)
        elif self.editor.name is not None:
            adopt_trial(self.editor.session, self.editor.name, self._trials[binner])
