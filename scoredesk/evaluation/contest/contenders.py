"""Every model's and incumbent's predictions, on the same rows of each open sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.by_sample import SAMPLES, model_predictions, open_samples
from scoredesk.evaluation.calibration.rivals import recalibration_notes
from scoredesk.evaluation.cases import Case, Columns, Rows, make_cases
from scoredesk.evaluation.incumbents import read_columns, saved_columns
from scoredesk.model.applicant_cutoffs import reject_cutoffs
from scoredesk.model.bands import Cutoffs
from scoredesk.model.predict import in_population
from scoredesk.project.candidates import each_model
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import Project
from scoredesk.sdk import Predictions


@dataclass(frozen=True, eq=False)
class Contenders:
    """`models` holds the project with each model open, the champion first.

    `incumbents` gives the column behind each name. `predictions` are by sample and then by name,
    and the sample that says most about new applicants comes last. One that is not there
    has its reason in `absent`. `rejects` are the champion's training rejects, on its card.
    """

    models: dict[str, Project]
    incumbents: dict[str, str]
    predictions: dict[str, dict[str, Predictions]]
    absent: dict[str, str]
    notes: tuple[str, ...]
    rejects: Cutoffs | None = None
    leaves_out_rows: bool = False

    @property
    def names(self) -> list[str]:
        return [*self.models, *self.incumbents]

    @property
    def judged(self) -> list[str]:
        return [name for name in self.names if name not in self.absent]

    @property
    def champion(self) -> Project:
        return next(iter(self.models.values()))

    @property
    def deciding_sample(self) -> str:
        return next(reversed(self.predictions), "")


def why_absent(project: Project) -> str:
    """Why the open model cannot be judged; empty if it can."""
    return "not fitted" if project.model is None else out_of_date(project) and "out of date"


def gather(project: Project, dataset: Dataset, folded: Mapping[str, Case]) -> Contenders:
    """`folded` holds the cross-validation of every model that can be judged, or of none."""
    models = each_model(project)
    absent = {name: why for name, one in models.items() if (why := why_absent(one))}
    champion = models[project.champion]
    assignment = dataset.assignment(champion)
    outcome = in_population(assignment.outcome, assignment.training, champion.scaling)
    fitted = {
        name: model_predictions(one, dataset, outcome)
        for name, one in models.items()
        if name not in absent
    }
    asked, unread = saved_columns(project), []
    try:
        read = _read(champion, dataset, asked, outcome)
    except ScoreDeskError as error:  # they stay listed, so that they can be completed or removed
        read, unread = {}, [f"No incumbent is judged. {error}"]
    # The probabilities of several classes are one incumbent, which any of its columns stands for.
    parts = [column for column in asked.names if column not in read]
    incumbents, outside = {}, {}
    for title in read or parts:
        name = f"{title} (column)" if title in models else title
        incumbents[name] = title if title in asked.names else parts[0]
        if read:
            outside[name] = read[title]
        else:
            absent[name] = "not judged"

    rounds = {str(rows): (rows, fitted) for rows in open_samples(project, assignment)}
    if folded:
        training = assignment.rows(Sample.TRAINING)
        held_out = {}
        for name, case in folded.items():
            predicted = fitted[name].predicted.copy()
            predicted[training] = case.predictions.predicted
            held_out[name] = replace(fitted[name], predicted=predicted, predictors=None)
        first, *later = rounds.items()
        title = next(iter(folded.values())).name
        rounds = dict([first, (title, (Rows.TRAINING, held_out)), *later])

    predictions, left_out, lacking = {}, {}, []
    for title, (rows, own) in rounds.items():
        within = np.asarray(assignment.samples == SAMPLES[rows])
        if cases := make_cases(own | outside, {rows: within}, skip_blanks=True):
            predictions[title] = {case.name: case.predictions for case in cases}
            within &= outcome.usable
            left_out[rows] = int(within.sum()) - len(cases[0].predictions.predicted)
            lacking += [n for n, one in outside.items() if np.isnan(one.predicted[within]).any()]
    notes = unread + _rows_left_out(left_out, lacking)
    notes += recalibration_notes({name: models[name] for name in fitted}) + _of_folds(folded)
    if list(predictions) == [Rows.TRAINING] and fitted:
        notes.append("Only training rows are judged, which flatters the larger model.")
    judged = project.champion in fitted
    rejects = reject_cutoffs(champion, dataset, Sample.TRAINING) if judged else None
    return Contenders(models, incumbents, predictions, absent, tuple(notes), rejects, bool(lacking))


def _read(
    project: Project, dataset: Dataset, asked: Columns, outcome: Outcome
) -> dict[str, Predictions]:
    read = read_columns(project, dataset, asked, outcome)
    assignment = dataset.assignment(project)
    for rows in open_samples(project, assignment):
        within = assignment.rows(SAMPLES[rows])
        for name, one in read.items():
            if np.isnan(one.predicted[within]).all():
                raise ScoreDeskError(f"{name!r} has no prediction in the {rows.lower()} sample.")
    return read


def _rows_left_out(counts: Mapping[Rows, int], lacking: list[str]) -> list[str]:
    """It explains why a model's figures here are not those of its own pages."""
    counted = [f"{count:,} in {rows.lower()}" for rows, count in counts.items() if count]
    if not counted:
        return []
    names, where = listed(dict.fromkeys(lacking)), ", ".join(counted)
    return [f"Rows with no prediction in {names} are left out for every model: {where}."]


def _of_folds(folded: Mapping[str, Case]) -> list[str]:
    """A note that holds for only some of the models names them."""
    notes = []
    for note in dict.fromkeys(note for case in folded.values() for note in case.notes):
        names = [name for name, case in folded.items() if note in case.notes]
        notes.append(note if len(names) == len(folded) else f"In {listed(names, 3)}: {note}")
    return notes
