"""A table as a fit learns from it, with the inferred rejects among its training rows."""

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.inferred import joined
from scoredesk.core.samples import Sample
from scoredesk.core.values import Values
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.inferred_rows import InferredRows
from scoredesk.project.state import ColumnType, Project


def with_rejects(project: Project, dataset: Dataset) -> Dataset:
    """Its `assignment` and `predictor` have the rejects last. Without an inference, `dataset`."""
    inferred = dataset.inferred(project)
    return dataset if inferred is None else _WithRejects(project, dataset, inferred)


class _WithRejects(Dataset):
    def __init__(self, project: Project, known: Dataset, inferred: InferredRows) -> None:
        super().__init__(known.frame)
        self._known, self._rows = known, inferred
        before = known.assignment(project)
        samples = np.append(before.samples, np.full(len(inferred.added), Sample.TRAINING))
        self._everyone = SampleAssignment(inferred.appended_to(before.outcome), samples)

    def assignment(self, project: Project) -> SampleAssignment:
        return self._everyone

    def inferred(self, project: Project) -> InferredRows:
        return self._rows

    def predictor(self, project: Project, name: str) -> Values:
        numeric = project.variables[name].type is ColumnType.NUMBER
        _, theirs, gap = self._rows.applicants.columns(project, name, numeric=numeric)
        if gap and gap.lacking:
            raise ScoreDeskError(
                f"Rejects lack {name!r}, so nothing can be learnt of it from them."
            )
        return joined(self._known.predictor(project, name), theirs.take(self._rows.added))
