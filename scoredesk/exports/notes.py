"""What scoring code says of itself in the comments at its head."""

from collections.abc import Sequence

from scoredesk.exports.checks import Trial
from scoredesk.exports.formats import Request
from scoredesk.exports.outputs import CardOutputs, Outputs
from scoredesk.exports.rules import Rules
from scoredesk.exports.steps.program import Program
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project
from scoredesk.report.build import stamp
from scoredesk.report.conventions import conventions, input_rules, input_type, scale_conventions
from scoredesk.report.expected_input import formula_notes, formula_rules
from scoredesk.report.inherited import inherited_conventions
from scoredesk.report.overrides import fallback_notes, override_notes
from scoredesk.report.reasons import SHARED_CODES


def code_notes(
    project: Project,
    outputs: Outputs,
    variables: Sequence[Rules],
    program: Program,
    request: Request,
    findings: Sequence[str],
) -> list[str]:
    model = current_model(project)
    formulas = model.formulas
    kinds = [
        (rules, rules.header, input_type(term.bins))
        for rules, term in zip(variables, model.terms, strict=True)
        if rules.computed is None
    ]
    read = [
        (reading.rules, reading.header, formulas.inputs[name].type.value)
        for name, reading in program.readings.items()
    ]
    columns = [
        f"{header!r} ({'duration, in days' if rules and rules.days else kind})"
        for rules, header, kind in (*kinds, *read)
    ]
    expected = *input_rules(clean_numbers=request.clean_numbers), *formula_rules(formulas)
    if isinstance(outputs, CardOutputs):
        title, results = "Scorecard", _on_a_card(outputs)
    else:
        title, results = model.title, [_on_a_prediction(model)]
    topics = {
        "Conventions": [*_conventions(project), *results],
        "Expected input": [f"The columns are {', '.join(columns)}.", *expected],
        "Derived variables, which this code computes": formula_notes(formulas),
        "Checks": list(findings),
    }
    notes = [f"{title}. {stamp(project)}", _identity(project)]
    for topic, lines in topics.items():
        notes += ["", f"{topic}:", *(f"- {line}" for line in lines)] if lines else []
    return notes


def _identity(project: Project) -> str:
    """So that deployed code can be traced to the model and the report that were signed off."""
    document = project.document
    said = f"The model is {project.model_name!r}"
    said += f" of {document.title!r}" if document.title else ""
    said += f", version {document.version!r}" if document.version else ""
    done = current_model(project).recalibrations
    return f"{said}, {done[-1]}." if done else f"{said}."


def what_matched(outputs: Outputs, mixed: Trial) -> str:
    if not isinstance(outputs, CardOutputs):
        shares = " and probability" if outputs.extras.probability else ""
        return f"Every prediction{shares} matched the model."
    extras = outputs.extras
    given = {
        "probabilities": extras.probability,
        "grades": extras.grade,
        "decisions": extras.decision,
        "points": extras.points,
        "reasons": extras.reasons,
    }
    others = [name for name, wanted in given.items() if wanted]
    if not others:
        return "Every score matched the card."
    named = " and ".join(filter(None, [", ".join(others[:-1]), others[-1]]))
    return (
        f"Every score matched the card. So did the {named}, on those cases and on "
        f"{len(mixed[0]):,} mixtures of them."
    )


def _conventions(project: Project) -> list[str]:
    model = current_model(project)
    if model.inherited:
        return inherited_conventions(project)
    assert project.target is not None
    general = conventions(project.target, fallback_notes(project))
    return [*general, *override_notes(project, model.names)]


def _on_a_card(outputs: CardOutputs) -> list[str]:
    card, notes = outputs.card, scale_conventions(outputs.card)
    onwards = "or more" if card.scaling.sign > 0 else "or less"
    for column, ladder in outputs.ladders.items():
        pairs = zip(ladder.names, ladder.edges, strict=False)
        rungs = ", ".join(f"{name!r} at {card.write(edge)} {onwards}" for name, edge in pairs)
        notes.append(f"The {column} is {rungs}, and otherwise {ladder.names[-1]!r}.")
    if outputs.extras.reasons and outputs.reasons.given.coded:
        notes.append(SHARED_CODES)
    return notes


def _on_a_prediction(model: Model) -> str:
    total = "the intercept plus the effect of each variable's bin"
    if model.classes:
        return (
            f"Each class has a sum: {total}. Its probability is exp(sum) over the total of those "
            "for all classes. The prediction is the likeliest class, or the first of a tie."
        )
    if model.fractional:
        return f"The prediction is a share: 1 / (1 + exp(-sum)), where the sum is {total}."
    return f"The prediction is {total}."
