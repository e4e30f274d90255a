"""Fitting the model of the accepts alone, by which the rejects get their outcomes."""

import hashlib
from dataclasses import replace

import numpy as np

from scoredesk.binning.variables import bin_pending
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.data.dataset import Dataset
from scoredesk.data.inferred_rows import Applicants, InferredRows
from scoredesk.model.bands import even_bands
from scoredesk.model.card import make_scorecard
from scoredesk.model.choices import Use, set_use
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.inference_basis import basis_of
from scoredesk.project.rejects import Gap, Inference, InferenceSettings
from scoredesk.project.settings import outdate
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


def without_inference(project: Project) -> Project:
    """Its bins wait to be found again, or counted again, on the accepts alone."""
    return project if project.inference is None else outdate(replace(project, inference=None))


def infer(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    settings: InferenceSettings,
    progress: Progress = no_progress,
) -> Project:
    """The project with an inference for its `rejects`, and with its bins waiting for it."""
    assert project.rejects is not None
    if project.scaling.as_written:
        raise ScoreDeskError("An inherited card learns nothing from rejects: refit it first.")
    accepts = without_inference(project)
    applicants = Applicants(dataset, dataset.rejects(accepts), settings)
    found = map_on_cores(lambda name: applicants.gap(accepts, name), accepts.predictors, progress)
    gaps = tuple(filter(None, found))
    lacking = [gap.name for gap in gaps if gap.lacking]
    binned = bin_pending(accepts, dataset, registry, progress)
    base = fit_model(set_use(binned, lacking, Use.OUT), dataset, progress).model
    assert base is not None
    if not base.terms:
        raise NoBaseModel(gaps)
    # Why each of thousands of variables stayed out of this model is not worth keeping.
    base = replace(base, selection_results=(), steps=())
    card = make_scorecard(base, project.scaling)
    points = tuple(one.points for one in card.characteristics)
    source = project.rejects.identity
    basis = basis_of(project, base.names)
    inference = Inference(settings, source, base, card.scaling, points, Bins(), gaps, "", basis)
    bands = _tenths(InferredRows.of(accepts, dataset, inference))
    deciding = settings, source, card.scaling, [(t.name, t.bins) for t in base.terms], points
    digest = hashlib.sha256(repr(deciding).encode(errors="replace")).hexdigest()[:16]
    return outdate(replace(accepts, inference=replace(inference, bands=bands, digest=digest)))


class NoBaseModel(ScoreDeskError):
    def __init__(self, gaps: tuple[Gap, ...]) -> None:
        super().__init__(gaps)
        self._lacking = [gap.name for gap in gaps if gap.lacking]

    def __str__(self) -> str:
        lack = f" They lack {listed(self._lacking, 5)}." if self._lacking else ""
        return f"No variable was selected on the accepts, so the rejects cannot be scored.{lack}"


def _tenths(inferred: InferredRows) -> Bins:
    rows = inferred.rejects.training
    scores = np.append(inferred.accept_scores, inferred.scores[rows])
    weights = np.append(inferred.accept_weights, inferred.weights[rows])
    return even_bands(scores, weights, on_scores=True)
