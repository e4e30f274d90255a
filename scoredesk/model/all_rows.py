"""Fitting on all the training rows of a table, of which only a sample is at hand.

Newton's method needs the likelihood's slope exactly, but its curvature only roughly. The engine
sums the slope in one scan, and the sample's outcomes are nudged until the sample has that very
slope. The usual fit of those outcomes is then a step towards the table's own, and two or three
such rounds settle it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from scoredesk.core.arrays import Floats
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, Slope, Trial
from scoredesk.model.joint.rows import Rows
from scoredesk.project.fitted_model import Model
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

_MOST_ROUNDS = 6
# A round that moves the log-odds less, as a root mean square, leaves about a fiftieth of that.
_SETTLED = 0.005
# A group of two rows at hand has over so many in the table.
_PARTED = 2.5


class AllRows:
    """A variable's effects are its `shapes`, one a column and a line for each bin, times its
    coefficients. The table has `scale` times the sample's training rows.
    """

    def __init__(
        self, project: Project, dataset: Dataset, shapes: Mapping[ByBin, Floats], progress: Progress
    ) -> None:
        self._project, self._dataset, self._shapes = project, dataset, shapes
        self._progress = progress
        assignment = dataset.assignment(project)
        self._sample = outcome = assignment.training
        self._every = dataset.census(project, progress).training
        self.scale = self._every.size / outcome.size
        # The intercept is a variable of one bin.
        codes = np.zeros((1 + len(shapes), outcome.size), np.uint16)
        for line, key in zip(codes[1:], shapes, strict=True):
            line[:] = key.bins.assign(
                dataset.predictor(project, key.name).take(assignment.training_rows)
            )
        weights = np.ones(outcome.size) if outcome.weights is None else outcome.weights
        sizes = [1, *(key.bins.size for key in shapes)]
        self._rows = Rows(codes, sizes, outcome.y, weights / weights.sum(), lambda: None)
        self._columns = block_diag([[1.0]], *shapes.values())
        self._tried: list[tuple[Floats, Slope]] = []
        self._settled = False

    def matched(self, model: Model) -> Outcome | None:
        """The sample's outcomes to fit next, or None once the model has settled."""
        coefficients, rows = self._coefficients(model), self._rows
        logistic = model.kind is Kind.BINARY or model.fractional
        linear = rows.spread(self._columns @ coefficients)
        if self._tried:
            moved = rows.weights @ (linear - self._tried[-1][0]) ** 2
            unit = 1.0 if logistic else self._variance()
            self._settled = bool(moved < _SETTLED**2 * unit)
            if self._settled or len(self._tried) == _MOST_ROUNDS:
                return None
        columns = [(key, tuple(one)) for key, own in self._shapes.items() for one in own.T.tolist()]
        trial = Trial(tuple(columns), float(coefficients[0]), coefficients[1:], logistic)
        slope = self._dataset.gradient(self._project, trial, self._progress)
        self._tried.append((linear, slope))
        fitted = expit(linear) if logistic else linear
        own = self._columns.T @ rows.totals(rows.weights * (rows.y - fitted))
        # Each row is nudged as far as its outcome is in doubt, so a sure one stays sure.
        doubt = fitted * (1 - fitted) if logistic else np.ones(len(fitted))
        curvature = self._columns.T @ rows.crossed(rows.weights * doubt) @ self._columns
        nudge = nudge_for(slope.gradient / self._weight - own, curvature)
        return replace(self._sample, y=rows.y + doubt * rows.spread(self._columns @ nudge))

    def described(self, model: Model, how: str) -> Model:
        """With the figures of all the rows. `how` tells what was done on the sample."""
        every, slope = self._every, self._tried[-1][1]
        deviance, null = slope.squared_error, self._variance()
        if model.kind is Kind.BINARY:
            rate = every.mean
            deviance, null = (
                slope.deviance,
                -2 * float(rate * np.log(rate) + (1 - rate) * np.log1p(-rate)),
            )
        notice = (
            f"The model is fitted on all {every.size:,} training rows. {how} "
            f"{self._dataset.which_rows(self._project)}."
        )
        return replace(
            model,
            rows=every.size,
            mean=every.mean,
            deviance=deviance * every.size / self._weight,
            null_deviance=null * every.size,
            notices=(notice, *self._cautions(), *model.notices),
        )

    def _cautions(self) -> Iterator[str]:
        if not self._settled:
            yield (
                f"The fit had not settled after {_MOST_ROUNDS} scans, so its coefficients are "
                "approximate. Take a larger sample."
            )
        if self._dataset.in_whole_groups(self._project, 2.0) > _PARTED:
            yield (
                f"The sample parts the groups of {self._project.group!r}, so the errors and "
                "p-values may be too small. Name the group when you start the project."
            )

    @property
    def _weight(self) -> float:
        assert self._every.weights is not None
        return float(self._every.weights.sum())

    def _variance(self) -> float:
        every = self._every
        return float(np.average((every.y - every.mean) ** 2, weights=every.weights))

    def _coefficients(self, model: Model) -> Floats:
        effects = {term.name: term.effects[0] for term in model.terms}
        found = (
            np.linalg.lstsq(own, effects.get(key.name, np.zeros(len(own))))[0]
            for key, own in self._shapes.items()
        )
        return np.concatenate([[model.intercepts[0].value], *found])


def nudge_for(lacking: Floats, curvature: Floats) -> Floats:
    """The step that makes up a `lacking` slope, in the columns that any row at hand has."""
    size = np.sqrt(np.diag(curvature).clip(0))
    size = np.where(size > 0, size, np.inf)
    scaled = curvature / np.outer(size, size)
    return np.asarray(np.linalg.lstsq(scaled, lacking / size, rcond=1e-10)[0] / size)


def on_sample_alone(project: Project, dataset: Dataset, model: Model) -> Model:
    """For a model that no scan can carry over to all the rows."""
    if not (sample := dataset.which_rows(project)):
        return model
    notice = f"The model is fitted on {sample}. Its bins are counted on all of them."
    return replace(model, notices=(notice, *model.notices))
