"""What is known about the editor's variable beyond its bins, and which layers of it show."""

from dataclasses import replace
from enum import StrEnum
from functools import partial

import numpy as np

from scoredesk.binning.evidence import certainty, price
from scoredesk.binning.evidence.study import Study
from scoredesk.binning.evidence.validation import validation_totals, with_validation
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import assignment_key
from scoredesk.evaluation.model_effect import ModelEffect, edited_terms, model_effect
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.plots.overlay import Overlay
from scoredesk.gui.plots.picture import offered_charts
from scoredesk.project.formulas import meaning
from scoredesk.project.state import Project


class Layer(StrEnum):
    INTERVALS = "intervals"
    VALIDATION = "validation"
    BOOTSTRAP = "bootstrap"


def inputs_of(study: Study) -> tuple[object, ...]:
    """All that a search on this variable depends on. Its present bins are not among them."""
    project, name = study.project, study.name
    reading = project.variables[name].type, project.special_for(name), study.order
    rows = assignment_key(project), name, reading, meaning(project, name)
    return rows, study.method, study.pins, tuple(study.registry.binners.values())


def validation_inputs(study: Study) -> object:
    """A cut inside a step of an engine's grid needs the validation rows counted again too."""
    return inputs_of(study)[0], study.totals.grid


class Evidence:
    def __init__(self, editor: Editor) -> None:
        self._editor, session = editor, editor.session
        self.layers: set[Layer] = set()
        # These three are only written out, so the chart and the table need no redrawing.
        worded = editor.settled.emit
        self.best: Computed[Binning] = Computed(session.tasks, "best", worded, kept=16)
        self.noise: Computed[float] = Computed(session.tasks, "noise", worded, kept=256)
        self.effect: Computed[ModelEffect] = Computed(session.tasks, "effect", worded, kept=16)
        self.validation: Computed[CumulativeCounts] = Computed(
            session.tasks, "validation", self._told, kept=2
        )
        self.bootstrap: Computed[list[tuple[float, ...]]] = Computed(
            session.tasks, "bootstrap", self._told, "Resampling", kept=16
        )
        self.clustering: Computed[float] = Computed(
            session.tasks, "clustering", self._told, kept=16
        )
        self._resampled: str | None = None

    @property
    def has_validation(self) -> bool:
        assignment = self._editor.session.assignment
        return assignment is not None and assignment.sizes[Sample.VALIDATION] > 0

    def toggle(self, layer: Layer) -> None:
        """Asking for the validation sample where there is none holds one out."""
        self._resampled = self._editor.name
        if layer is Layer.VALIDATION and not self.has_validation:
            self._hold_out()
        else:
            self.layers ^= {layer}
            self._told()

    def _hold_out(self) -> None:
        session = self._editor.session
        before = session.project

        def done(held: Project) -> None:
            if session.project is not before:  # edited meanwhile
                self.toggle(Layer.VALIDATION)
                return
            self.layers.add(Layer.VALIDATION)
            session.commit("hold out validation rows", held)
            session.said.emit("A quarter of the training rows is held out for validation.")

        def failed(error: ScoreDeskError) -> None:
            self._editor.refused.emit(str(error))
            self._told()

        session.tasks.start(
            "hold out", "", lambda _: with_validation(before, session.dataset), done, failed
        )

    def follow(self) -> None:
        """Ask whatever the variable and the layers now call for."""
        editor, session = self._editor, self._editor.session
        study = editor.study
        # The bootstrap is too slow to run unasked on every variable.
        if editor.name != self._resampled or (editor.totals and editor.totals.unordered):
            self.layers.discard(Layer.BOOTSTRAP)
        if study is None:
            layers = self.validation, self.bootstrap, self.clustering
            for computed in (self.best, self.noise, self.effect, *layers):
                computed.drop()
            return
        inputs, project = inputs_of(study), study.project
        self.best.want(inputs, lambda _: price.best_possible(study))
        self.noise.want(inputs, lambda progress: certainty.noise_strength(study, progress))
        if Layer.INTERVALS in self.layers and project.group is not None:
            self.clustering.want((inputs[0], study.binning.bins), lambda _: study.design_effect)
        else:
            self.clustering.drop()
        if Layer.VALIDATION in self.layers and self.has_validation:
            self.validation.want(validation_inputs(study), partial(validation_totals, study))
        else:
            self.validation.drop()
        if Layer.BOOTSTRAP in self.layers:
            self.bootstrap.want(
                inputs, lambda watch: certainty.bootstrap_cuts(study, progress=watch)
            )
        else:
            self.bootstrap.drop()
        if project.model is not None and (edited := edited_terms(project)):
            bins = [project.variables[name].binning for name in edited]
            self.effect.want(
                (project.model, project.scaling, edited, bins),
                lambda watch: model_effect(project, session.dataset, session.registry, watch),
            )
        else:
            self.effect.drop()

    def overlay(self, shown: int) -> Overlay:
        """The layers over the chart of this index, for the bins as they are at this moment."""
        editor = self._editor
        binning, view, study = editor.binning, editor.view, editor.study
        if binning is None or view is None or study is None:
            return Overlay()
        overlay = Overlay(pinned=[at for at, cut in enumerate(editor.cuts) if cut in editor.pins])
        chart = editor.charts[shown]
        line = chart.lines[0]
        if any(column.adjusts == line.key for column in view.columns):
            used, observed = binning.tally.encoding, line.values
            by_hand = [override.bin for override in binning.overrides]
            differs = (binning.tally.count > 0) & ~np.isclose(used, observed)
            differs[by_hand] = True
            if differs.any():
                overlay = replace(overlay, used=np.where(differs, used, np.nan), by_hand=by_hand)
        effect = 1.0 if study.project.group is None else self.clustering.value
        if Layer.INTERVALS in self.layers and effect is not None:
            tested = certainty.as_tested(binning, effect)
            limits = (
                None
                if chart.stacked
                else certainty.column_limits(tested.tally, [line]).get(line.key)
            )
            alike = [
                pair
                for pair, p in certainty.neighbours(tested).items()
                if p > certainty.SIGNIFICANCE
            ]
            overlay = replace(overlay, limits=limits, alike=alike)
        if (held := self.validation.value) is not None:
            tally = held.tally(binning.bins)
            evaluator = study.registry.evaluator_for(tally.kind)
            lines = offered_charts(evaluator.describe_bins(tally, editor.classes))[shown].lines
            levels = [np.where(tally.count > 0, one.values, np.nan) for one in lines]
            overlay = replace(overlay, validation=np.array(levels))
        if (runs := self.bootstrap.value) and editor.axis is not None:
            cuts = np.concatenate(runs)
            places = editor.axis.places(cuts[~np.isin(cuts, editor.pins)])
            overlay = replace(overlay, resampled=places)
        return overlay

    def _told(self) -> None:
        self._editor.announce()
