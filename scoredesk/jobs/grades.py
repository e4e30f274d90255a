"""Finding, setting and testing a model's rating grades."""

from collections.abc import Sequence
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.master_scale import Edges, MasterScale
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.calibration.by_sample import CalibrationTests
from scoredesk.model.grades.scored import scored_samples
from scoredesk.model.grades.search import GradeLimits, best_grades
from scoredesk.model.grades.typed import read_scale
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


def find_grades(
    project: Project,
    dataset: Dataset,
    limits: GradeLimits,
    by: Edges = Edges.SCORE,
    progress: Progress = no_progress,
) -> Project:
    """On the training rows. Any names stay, if the number of grades does."""
    training = scored_samples(project, dataset, progress)[Sample.TRAINING]
    return with_found(project, best_grades(training, limits, by))


def with_found(project: Project, found: MasterScale) -> Project:
    old = project.grades
    same_number = old is not None and len(old.names) == len(found.names)
    return set_grades(project, replace(found, names=old.names) if old and same_number else found)


def type_grades(project: Project, text: str, by: Edges | None = None) -> Project:
    return set_grades(project, read_scale(text, project.scaling, by))


def set_grades(project: Project, grades: MasterScale | None) -> Project:
    """None removes them. A bank's own scale may be set before there is a model."""
    if grades is not None:
        kind = project.target.kind if project.target else project.model and project.model.kind
        if kind is not Kind.BINARY:
            raise ScoreDeskError("Rating grades are for a scorecard, which needs a binary target.")
        grades.score_edges(project.scaling)  # PD edges are refused where there is no PD
    return replace(project, grades=grades)


def restate_grades(project: Project, by: Edges) -> Project:
    """The same grades, held from now on by the other kind of edge."""
    return set_grades(project, grades_of(project).with_edges(by, project.scaling))


def name_grades(project: Project, names: Sequence[str]) -> Project:
    grades = grades_of(project)
    if len(names) != len(grades.names):
        raise ScoreDeskError(f"There are {len(grades.names)} grades, but {len(names):,} names.")
    return set_grades(project, replace(grades, names=tuple(name.strip() for name in names)))


def sample_named(name: str) -> Sample:
    samples = {one.name.lower(): one for one in (Sample.TRAINING, Sample.VALIDATION, Sample.TEST)}
    if name not in samples:
        raise not_found("sample", str(name), samples)
    return samples[name]


def grades_of(project: Project) -> MasterScale:
    if project.grades is None:
        raise ScoreDeskError("The model has no rating grades: find them or type them first.")
    return project.grades


def calibration_tests(
    project: Project, dataset: Dataset, progress: Progress = no_progress
) -> CalibrationTests:
    return CalibrationTests(scored_samples(project, dataset, progress), project.grades)
