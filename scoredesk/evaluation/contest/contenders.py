"""Every model's and incumbent's predictions, on the same rows of each open sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.by_sample import SAMPLES, open_samples
from scoredesk.evaluation.calibration.rivals import recalibration_notes
from scoredesk.evaluation.cases import Case, Columns, Rows, make_cases
from scoredesk.evaluation.incumbents import saved_columns
from scoredesk.evaluation.lineup import Lineup
from scoredesk.model.applicant_cutoffs import reject_cutoffs
from scoredesk.model.bands import Cutoffs
from scoredesk.project.candidates import each_model
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Predictions


@dataclass(frozen=True, eq=False)
class Contenders:
    """`models` holds the project with each model open, the champion first.

    `incumbents` gives the column behind each name. `cases` are by sample and then by name,
    and the sample that says most about new applicants comes last. One that is not there
    has its reason in `absent`. `rejects` are the champion's training rejects, on its card.
    """

    models: dict[str, Project]
    incumbents: dict[str, str]
    cases: dict[str, dict[str, Case]]
    absent: dict[str, str]
    notes: tuple[str, ...]
    rejects: Cutoffs | None = None
    leaves_out_rows: bool = False

    @cached_property
    def predictions(self) -> dict[str, dict[str, Predictions]]:
        return {
            sample: {name: case.predictions for name, case in cases.items()}
            for sample, cases in self.cases.items()
        }

    def pair(self, sample: str, first: str, second: str) -> tuple[Predictions, Predictions]:
        """The two on the same entries."""
        return self.cases[sample][first].beside(self.cases[sample][second])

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


def gather(
    project: Project, dataset: Dataset, folded: Mapping[str, Case], progress: Progress = no_progress
) -> Contenders:
    """`folded` holds the cross-validation of every model that can be judged, or of none."""
    models = each_model(project)
    absent = {name: why for name, one in models.items() if (why := why_absent(one))}
    champion = models[project.champion]
    fitted = {name: one for name, one in models.items() if name not in absent}
    asked, unread = saved_columns(project), []
    try:
        lineup = Lineup(champion, dataset, fitted, asked, progress)
        _check_columns(champion, dataset, lineup)
    except ScoreDeskError as error:  # they stay listed, so that they can be completed or removed
        lineup = Lineup(champion, dataset, fitted, Columns(), progress)
        unread = [f"No incumbent is judged. {error}"]
    # The probabilities of several classes are one incumbent, which any of its columns stands for.
    parts = [column for column in asked.names if column not in lineup.titles.values()]
    incumbents = {n: one if one in asked.names else parts[0] for n, one in lineup.titles.items()}
    if unread:
        incumbents = {f"{one} (column)" if one in models else one: one for one in parts}
        absent |= dict.fromkeys(incumbents, "not judged")

    census, cases, left_out = lineup.census(), {}, {}
    for rows in open_samples(project, census) if lineup.names else ():
        found = lineup.cases({rows: [SAMPLES[rows]]}, skip_blanks=True)
        cases[str(rows)] = {case.name: case for case in found}
        left_out[rows] = census.sizes[SAMPLES[rows]] - found[0].predictions.actual.size
        if folded and rows is Rows.TRAINING:
            title = next(iter(folded.values())).name
            cases[title] = _held_out(champion, dataset, lineup, folded)
    lacking = [name for name in lineup.titles if _has_blanks(champion, lineup, name)]
    notes = unread + _rows_left_out(left_out, lacking) + lineup.notes
    notes += recalibration_notes(fitted) + _of_folds(folded)
    if list(cases) == [Rows.TRAINING] and fitted:
        notes.append("Only training rows are judged, which flatters the larger model.")
    judged = project.champion in fitted
    rejects = reject_cutoffs(champion, dataset, Sample.TRAINING) if judged else None
    return Contenders(models, incumbents, cases, absent, tuple(notes), rejects, bool(lacking))


def _held_out(
    project: Project, dataset: Dataset, lineup: Lineup, folded: Mapping[str, Case]
) -> dict[str, Case]:
    """Of the training rows at hand, which are those that were cross-validated."""
    training, every = dataset.assignment(project).samples == Sample.TRAINING, dict(lineup.at_hand)
    for name, case in folded.items():
        predicted = every[name].predicted.copy()
        predicted[training] = case.predictions.predicted
        every[name] = replace(every[name], predicted=predicted, predictors=None)
    return {one.name: one for one in make_cases(every, {Rows.TRAINING: training}, skip_blanks=True)}


def _check_columns(project: Project, dataset: Dataset, lineup: Lineup) -> None:
    assignment = dataset.assignment(project)
    for rows in open_samples(project, assignment):
        within = assignment.rows(SAMPLES[rows])
        for title, one in lineup.read.items():
            if np.isnan(one.predicted[within]).all():
                raise ScoreDeskError(f"{title!r} has no prediction in the {rows.lower()} sample.")


def _has_blanks(project: Project, lineup: Lineup, name: str) -> bool:
    rows, predictions = lineup.whole(name)
    return bool(np.isnan(predictions.predicted[rows.assignment(project).open_rows(project)]).any())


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
