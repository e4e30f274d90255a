"""Models and columns of predictions, each on all the rows and in pairs, from one scan.

An engine counts each by itself, and each pair crossed: all of them crossed at once would leave
hardly two rows alike. On a frame, every one of those counts is the frame itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from scoredesk.core.bins import Bins
from scoredesk.core.codes import codes_for
from scoredesk.core.cutoff import probability_at
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, ByValue, Grouping, Key
from scoredesk.evaluation.cases import Case, Columns, Rows, case_title, make_cases
from scoredesk.evaluation.incumbents import read_columns
from scoredesk.model.scored_rows import MOST_CROSSED, KeyedModel, population
from scoredesk.project.settings import on_sample
from scoredesk.project.state import ColumnType, Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Predictions

_IN_STEPS = "The engine counts {} in fine steps, so some figures are close rather than exact."
# Amounts this near a step's start, in standard deviations, are taken for it, so that ties stay.
_NEAR = 1e-3

Names = tuple[str, ...]


class Lineup:
    """`models` holds the project with each model open. `read` has the columns' predictions for
    the rows at hand, by title, and `titles` gives each title by its name beside the models.
    """

    def __init__(
        self,
        project: Project,
        dataset: Dataset,
        models: Mapping[str, Project],
        columns: Columns,
        progress: Progress = no_progress,
    ) -> None:
        self._dataset, self._columns, self._progress = dataset, columns, progress
        self._outcome = population(project, dataset)
        self.read = read_columns(project, dataset, columns, self._outcome) if columns.names else {}
        self.titles = {f"{one} (column)" if one in models else one: one for one in self.read}
        self.names = (*models, *self.titles)
        # Each class's column of probabilities would have to be crossed with all the others.
        self._sampled = dataset.which_rows(project) if {*self.read} - {*columns.names} else ""
        self._project = on_sample(project) if self._sampled else project
        self._models = models

    @cached_property
    def at_hand(self) -> dict[str, Predictions]:
        """For the dataset's own rows, which may be a sample."""
        found = {
            name: model_predictions(on_sample(one), self._dataset, self._outcome)
            for name, one in self._models.items()
        }
        return found | {name: self.read[title] for name, title in self.titles.items()}

    @property
    def notes(self) -> list[str]:
        if self._sampled:
            return [f"With columns of class probabilities, the figures are of {self._sampled}."]
        if not self._project.data.sampled:
            return []
        for names, rows in self._rows.items():
            if any(self._in_steps(name, len(names) > 1, rows) for name in names):
                return [_IN_STEPS.format("each pair of scores" if names[1:] else "the predictions")]
        return []

    def census(self) -> SampleAssignment:
        """All the rows' samples, which come with the lineup's own scan."""
        counted = next(iter(self._rows.values()), None)
        project = self._project
        return (counted or self._dataset.condensed(project, (), self._progress)).assignment(project)

    def whole(self, name: str) -> tuple[Dataset, Predictions]:
        """All the rows by one's predictions, and those."""
        return self._rows[name,], self._predictions[self._rows[name,]][name]

    def cases(self, samples: Mapping[Rows, Sequence[Sample]], skip_blanks: bool) -> list[Case]:
        """Every one on each of these sets of samples, in the order of `make_cases`."""
        made, project = {}, self._project
        for rows, predictions in self._predictions.items():
            drawn = rows.assignment(project).samples
            within = {sample: np.isin(drawn, own) for sample, own in samples.items()}
            cases = make_cases(predictions, within, skip_blanks, rows.counted_rows(project))
            made[rows] = dict(zip(product(samples, predictions), cases, strict=True))

        def title(name: str, sample: Rows) -> str:
            return case_title(name, sample, len(self.names), len(samples))

        def case(sample: Rows, name: str) -> Case:
            pairs = {}
            for names, rows in self._rows.items():
                if name in names and len(names) > 1:
                    (other,) = {*names} - {name}
                    ours, theirs = (made[rows][sample, one].predictions for one in (name, other))
                    pairs[title(other, sample)] = ours, theirs
            own = made[self._rows[name,]][sample, name]
            return replace(own, name=title(name, sample), pairs=pairs)

        return [case(sample, name) for sample in samples for name in self.names]

    @cached_property
    def _rows(self) -> dict[Names, Dataset]:
        wanted = [*combinations(self.names, 1), *combinations(self.names, 2)]
        groupings = [self._keys(names) for names in wanted]
        found = self._dataset.condensed_each(self._project, groupings, self._progress)
        return dict(zip(wanted, found, strict=True))

    @cached_property
    def _predictions(self) -> dict[Dataset, dict[str, Predictions]]:
        # Two models with the same scores share a count.
        wanted: dict[Dataset, list[Names]] = {}
        for names, rows in self._rows.items():
            wanted.setdefault(rows, []).append(names)
        return {
            rows: self.at_hand if rows is self._dataset else self._counted(rows, sets)
            for rows, sets in wanted.items()
        }

    def _counted(self, rows: Dataset, sets: list[Names]) -> dict[str, Predictions]:
        project, names = self._project, {name for one in sets for name in one}
        outcome, paired = population(project, rows), len(sets[0]) > 1
        if self._amounts and not paired:
            assert project.target is not None
            steps = rows.values_in(project, project.target.column, numeric=True).numbers
            exact = np.abs(outcome.y - steps) <= _NEAR * np.nanstd(outcome.y)
            outcome = replace(outcome, y=np.where(exact, steps, outcome.y))
        found = {
            name: model_predictions(one, self._dataset, outcome, rows, self._scorer(name, paired))
            for name, one in self._models.items()
            if name in names
        }
        for name, title in self.titles.items():
            if isinstance(key := self._column_key(title, name in names, paired), ByBin):
                blanks = np.where(rows.bin_numbers(project, key), np.nan, 0.0)
                found[name] = Predictions(outcome, blanks)
            else:
                safer = (title,) if title in self._columns.safer else ()
                one = replace(self._columns, names=(title,), safer=safer)
                found[name] = read_columns(project, self._dataset, one, outcome, rows)[title]
        return found

    @property
    def _amounts(self) -> bool:
        return self._outcome.kind is Kind.CONTINUOUS

    def _keys(self, names: Names) -> Grouping:
        project, paired = self._project, len(names) > 1
        if not project.data.sampled:
            return ()
        keys: list[Key] = [self._scorer(n, paired).key for n in names if n in self._models]
        keys += [self._column_key(one, n in names, paired) for n, one in self.titles.items()]
        # The gap between two squared errors is linear in the amount, so a pair needs only its sums.
        if self._amounts and not paired:
            assert project.target is not None
            keys.append(ByValue(project.target.column, coarse=True))
        return tuple(keys)

    def _scorer(self, name: str, paired: bool) -> KeyedModel:
        return replace(KeyedModel.of(self._models[name]), crossed=paired or self._amounts)

    def _column_key(self, name: str, judged: bool, paired: bool) -> ByValue | ByBin:
        """A column that is not judged in a count still says which rows are left out of it."""
        project = self._project
        if project.variables[name].type is not ColumnType.NUMBER:
            return ByValue(name)
        if not judged:
            return ByBin(name, Bins(special=codes_for(project.special_for(name), numeric=True)))
        many = self._dataset.column(project, name).nunique() > MOST_CROSSED
        return ByValue(name, coarse=many and (paired or self._amounts), mean=many)

    def _in_steps(self, name: str, paired: bool, rows: Dataset) -> bool:
        if name in self._models:
            return self._scorer(name, paired).key.decimals is None
        return self._amounts or rows.grid(self.titles[name]) is not None


def model_predictions(
    project: Project,
    dataset: Dataset,
    outcome: Outcome,
    rows: Dataset | None = None,
    scorer: KeyedModel | None = None,
) -> Predictions:
    """For the dataset's own rows, or for `rows` that it has condensed by the scorer's key."""
    rows, scorer = rows or dataset, scorer or KeyedModel.of(project)
    model, assignment = scorer.model, rows.assignment(project)
    training = outcome.take(assignment.training_rows)
    if not model.inherited:
        predicted = scorer.predicted(project, rows)
        return Predictions(outcome, predicted, False, len(model.terms), training)
    scores = scorer.scores(project, rows)
    # A row that is sealed, or has no outcome, may go without a score.
    judged = np.isin(assignment.samples, assignment.open_samples(project)) & outcome.usable
    scorer.check_scored(project, dataset, judged & np.isnan(scores))
    if project.scaling.gives_odds:
        return Predictions(outcome, probability_at(scores, project.scaling), training=training)
    return Predictions(outcome, scores, project.scaling.sign > 0, training=training)
