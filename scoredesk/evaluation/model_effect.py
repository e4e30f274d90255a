"""What the edits since the last fit do to the model, with the same variables kept in it."""

from dataclasses import dataclass, replace

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import predict_as_scored
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.settings import on_sample
from scoredesk.project.state import Project, Role
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Metric, Predictions


@dataclass(frozen=True)
class ModelEffect:
    """`figures` holds the headline figure before and after, for training and any validation rows.

    `flipped` names the variables whose coefficient has changed sign, and `lost` those that can
    no longer be fitted. `rows` names the sample that they are of, if they are not of all the rows.
    """

    figures: dict[Sample, tuple[Metric, Metric]]
    flipped: tuple[str, ...]
    lost: tuple[str, ...]
    rows: str = ""

    def __str__(self) -> str:
        lines = [
            f"{sample.name.title()} {old.title} {old.text} → {new.text}"
            + (
                ""
                if None in (old.value, new.value)
                else f" ({(new.value or 0) - (old.value or 0):+z.4f})"
            )
            for sample, (old, new) in self.figures.items()
        ]
        if self.flipped:
            lines.append(f"The sign flips for {listed(self.flipped, 4)}.")
        if self.lost:
            lines.append(f"It can no longer use {listed(self.lost, 4)}.")
        if self.rows:
            lines.append(f"This is on {self.rows}.")
        return "\n".join(lines)


def edited_terms(project: Project) -> list[str]:
    """The model's variables whose bins have changed since, if it can still be compared."""
    model = project.model
    if model is None or replace(model.fit_inputs, selection=project.selection) != fit_inputs_of(
        project
    ):
        return []
    if not set(model.names) <= set(project.predictors):
        return []
    now = {name: project.variables[name].current for name in model.names}
    if None in now.values():
        return []
    return [
        term.name
        for term in model.terms
        if (one := now[term.name]) and (one.bins, one.tally.used) != (term.bins, term.tally.used)
    ]


def model_effect(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> ModelEffect:
    """Refit for a look: the project keeps its model, out of date until it is fitted again."""
    old = project.model
    if old is None or not edited_terms(project):
        raise ScoreDeskError("No variable of a model fitted on these rows has been edited since.")
    variables = {
        name: replace(project.variables[name], included=True)
        if name in old.names
        else replace(project.variables[name], role=Role.IGNORED)
        for name in project.predictors
        # A joint card also learns from the variables that it leaves out.
        if name in old.names or not old.joint
    }
    forced = replace(project.selection, forced=tuple(old.names))
    new = fit_model(
        replace(on_sample(project).with_variables(variables), selection=forced), dataset, progress
    ).model
    assert new is not None
    assignment, evaluator = dataset.assignment(project), registry.evaluator_for(old.kind)

    def headline(model: Model, sample: Sample) -> Metric:
        progress(0, 0)
        rows = assignment.rows(sample)
        bins = (t.bins.assign(dataset.predictor(project, t.name).take(rows)) for t in model.terms)
        scored = predict_as_scored(model, project.scaling, bins, len(rows))
        predictions = Predictions(assignment.outcome.take(rows), scored)
        evaluation = EvaluatorRun(evaluator).evaluate(predictions)
        return evaluation.metric(evaluation.headline[0])

    samples = [
        sample for sample in (Sample.TRAINING, Sample.VALIDATION) if assignment.sizes[sample]
    ]
    was_wrong = {term.name: term.wrong_sign for term in old.terms}
    return ModelEffect(
        {sample: (headline(old, sample), headline(new, sample)) for sample in samples},
        tuple(term.name for term in new.terms if term.wrong_sign != was_wrong[term.name]),
        tuple(name for name in old.names if name not in new.names),
        dataset.which_rows(project),
    )
