"""Evaluating a project's model and columns by sample. Sealed test rows are never judged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from scoredesk.core.cutoff import last_approved, score_at, threshold_of
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Scaling
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.cases import Case, Columns, Rows, take
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.evaluation.lineup import Lineup, model_predictions
from scoredesk.model.applicant_cutoffs import reject_cutoffs
from scoredesk.model.bands import Cutoffs, cutoffs_of, without_outcome
from scoredesk.model.scored_rows import KeyedModel, population
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Comparison, Payoff, Predictions

MODEL = "Model"
SAMPLES = {
    Rows.TRAINING: Sample.TRAINING,
    Rows.VALIDATION: Sample.VALIDATION,
    Rows.TEST: Sample.TEST,
}

_NO_COLUMNS = Columns()


def open_test(project: Project) -> Project:
    """Unseal the test sample. The project keeps the time at which that was first done."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(project, test_opened=project.test_opened or now)


def open_samples(project: Project, assignment: SampleAssignment) -> list[Rows]:
    """The samples that have rows and may be looked at."""
    return [rows for rows, sample in SAMPLES.items() if sample in assignment.open_samples(project)]


def with_policy(run: EvaluatorRun, project: Project) -> EvaluatorRun:
    """Count profit by the project's gain and loss, unless the options say otherwise."""
    values = {Payoff.APPROVED_GOOD: project.policy.gain, Payoff.APPROVED_BAD: -project.policy.loss}
    known = {o.name: values[o.payoff] for o in run.evaluator.options if o.payoff}
    return replace(run, options={**known, **run.options})


def evaluate_project(
    project: Project,
    dataset: Dataset,
    run: EvaluatorRun | None = None,
    *,
    model: bool = True,
    columns: Columns = _NO_COLUMNS,
    samples: Sequence[Rows] | None = None,
    extra: Sequence[Case] = (),
    progress: Progress = no_progress,
) -> Comparison:
    """The model, which must be current, and any columns on each sample: by default, each open one.

    `samples` may hold `Rows.ALL`, the open samples together. `extra` adds cases such as a
    cross-validation. A card is judged as it scores: on its rounded points, at its cut-off, and in
    the population that it is corrected to.
    """
    lineup = Lineup(project, dataset, {MODEL: project} if model else {}, columns, progress)
    assignment = lineup.census()
    kind = assignment.outcome.kind
    run = with_policy(run or EvaluatorRun(installed().evaluator_for(kind)), project)
    binary, available = kind is Kind.BINARY, open_samples(project, assignment)
    chosen = available if samples is None else samples
    wanted = {name: _samples(assignment, name, available) for name in chosen}
    cases = lineup.cases(wanted, columns.skip_blanks)
    has_card = bool(binary and project.model and project.model.terms and not out_of_date(project))
    if model and has_card and project.scaling.gives_odds:
        # The model comes first among each sample's cases.
        step = len(lineup.names)
        cases[::step] = [replace(case, scaling=project.scaling) for case in cases[::step]]
    if model and len(cases) == 1:
        cases = [replace(cases[0], name=cases[0].sample)]
    comparison = run.compare([*cases, *extra], progress)
    cutoff = project.policy.cutoff
    if card := next((entry for entry in comparison.entries if entry.cutoff), None):
        if cutoff is None:
            # Without a fitted card, only a cross-validation's cards have a cut-off.
            learnt = _learnt(project, dataset, progress) if has_card else extra[0].predictions
            rejects = reject_cutoffs(project, dataset, Sample.TRAINING) if has_card else None
            cutoff = _most_profitable(learnt, rejects, project)
        comparison = comparison.at(threshold_of(cutoff, project.scaling), card.scale)
    elif model and has_card and not project.scaling.gives_odds and cutoff is not None:
        comparison = comparison.at(_first_declined(cutoff, project.scaling))
    notes = _notes(project, dataset.census(project, progress), chosen)
    return replace(comparison, notes=(*notes, *lineup.notes, *comparison.notes))


def _learnt(project: Project, dataset: Dataset, progress: Progress) -> Predictions:
    """The model's predictions for all the training rows."""
    rows = dataset.condensed(project, (KeyedModel.of(project).key,), progress)
    every = model_predictions(project, dataset, population(project, rows), rows)
    return take(every, rows.assignment(project).training_rows)


def _first_declined(cutoff: float, scaling: Scaling) -> float:
    step = scaling.sign * 10.0**-scaling.decimals
    return round(last_approved(cutoff, scaling) - step, scaling.decimals)


def _most_profitable(card: Predictions, rejects: Cutoffs | None, project: Project) -> float:
    """The cut-off that stands until the analyst sets one, from a card's probabilities."""
    scores = score_at(card.predicted, project.scaling)
    known = cutoffs_of(scores, card.actual, project.scaling.sign)
    return known.with_rejects(rejects).best(project.policy)


def _notes(
    project: Project, assignment: SampleAssignment, samples: Sequence[Rows]
) -> Iterator[str]:
    if project.broken_seal and assignment.sizes[Sample.TEST]:
        yield str(project.broken_seal)
    if Rows.ALL in samples and (sealed := assignment.sealed_count(project)):
        yield f"The test sample is sealed, so its {sealed:,} rows are left out."
    lacking = without_outcome(assignment.outcome)
    if unknown := assignment.outcome.take(lacking).rows_in(assignment.described(project)[lacking]):
        yield f"Rows without a known outcome are not judged: {unknown:,}."
    if project.inference:
        yield "The rejects' outcomes are inferred, so only the accepts are judged."
    if (rate := project.scaling.population_rate) and assignment.outcome.kind is Kind.BINARY:
        yield f"The rows are reweighted to the population's event rate of {100 * rate:g}%."


def _samples(assignment: SampleAssignment, name: Rows, available: Sequence[Rows]) -> list[Sample]:
    if name is Rows.TEST and name not in available and assignment.sizes[Sample.TEST]:
        raise ScoreDeskError("The test sample is sealed: open it first.")
    if name not in (Rows.ALL, *available):
        raise ScoreDeskError(f"There is no {name.lower()} sample.")
    wanted = available if name is Rows.ALL else [name]
    return [SAMPLES[one] for one in wanted]
