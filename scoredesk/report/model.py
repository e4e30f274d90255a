"""The report's account of the selection, the coefficients and the card."""

from collections.abc import Iterator

import numpy as np

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.model import tables as model_tables
from scoredesk.model.card import Characteristic, Scorecard
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import (
    Estimate,
    Model,
    PValue,
    SelectionResult,
    Status,
    Step,
)
from scoredesk.project.freshness import Edit, edited_candidates, refit_notice
from scoredesk.project.state import Project
from scoredesk.report.cells import COUNT, DECIMAL, RATE, figure, points, table
from scoredesk.report.content import Bars, Block, Bullets, Facts, Notice, Section
from scoredesk.report.conventions import scale_conventions
from scoredesk.report.worth import worth_table
from scoredesk.sdk import Axis, Chart, Column, Heat, Style
from scoredesk.sdk.figures import Exact
from scoredesk.sdk.tables import Cell

_MOST_CORRELATED = 25
_CLASS_EFFECTS = "Each bin's effect on each class's log-probability, under a standard normal prior."
_JOINT_EFFECTS = (
    "What each bin adds to the log-odds of the event. One penalised logistic model was fitted on "
    "fine classes of all the variables, and the bins and effects are those that come nearest to "
    "it. Within a variable, they never run against the WoE unless fixed by hand. They are shrunk, "
    "so they have no standard errors or p-values: judge the model on held-out rows."
)
_SINCE = {
    Edit.ROLE: "its role has changed",
    Edit.BINS: "its bins have changed",
    Edit.INCLUSION: "the choice to include it has changed",
}


def selection_section(model: Model, project: Project, worth: Worth | None) -> Section:
    """The selection as it was made, with a mark on each candidate that has been edited since."""
    edited = edited_candidates(project)
    chosen, strength = model.fit_inputs.selection, STRENGTH_NAMES[model.kind]
    limits = {
        f"Min {strength}": f"{chosen.least_strength(model.kind):g}",
        "Max chance of noise": f"{chosen.max_chance:g}",
        "Max missing": f"{chosen.max_missing:.0%}",
        "Max PSI": "only flagged" if chosen.max_psi is None else f"{chosen.max_psi:g}",
        "PSI between": model.psi_between,
        "Max correlation": f"{chosen.max_correlation:g}",
        "p-value to enter, stay": "" if model.classes or model.joint else _p_values(model),
        "Max variables": str(chosen.max_variables or ""),
    }
    selection_results = (
        (
            one.name,
            figure(DECIMAL, one.strength),
            figure(RATE, one.missing),
            figure(DECIMAL, one.psi) if model.psi_between else "",
            str(one.status),
            _why(one),
            _SINCE[edited[one.name]] if one.name in edited else "",
        )
        for one in model.selection_results
    )
    blocks: list[Block] = []
    if edited:
        as_fitted = "This section gives the figures at the fit, and Bins gives the present ones."
        blocks.append(Notice(f"{refit_notice(project)} {as_fitted}"))
    blocks += [
        Facts(tuple((name, text) for name, text in limits.items() if text)),
        table(
            "Candidates",
            ("Variable", strength, "Missing", "Screening PSI", "Outcome", "Why", "Since the fit"),
            selection_results,
        ),
    ]
    seen = {one.name for one in model.selection_results}
    if unseen := tuple(name for name in edited if name not in seen):
        blocks.append(Bullets("Made predictors after the fit, and so never considered", unseen))
    if leaks := [
        f"{one.name}: {one.leak}" for one in model.selection_results if one.status is Status.LEAK
    ]:
        blocks.append(Bullets("Left out because they leak the target", tuple(leaks)))
    steps: list[tuple[Cell, ...]] = [
        (
            str(number),
            step.name,
            _move(step),
            PValue("p_value", "p-value", step.p_value),
            *map(DECIMAL.of, worth.after_steps[number - 1].values() if worth else ()),
        )
        for number, step in enumerate(model.steps, 1)
    ]
    if steps:
        after = [f"{worth.measure}, {one.name.lower()}" for one in worth.samples] if worth else []
        header = ("Step", "Variable", "Move", "p-value", *after)
        blocks.append(table("Steps", header, steps, worth.steps_caveat if worth else ""))
    if worth is not None:
        blocks.append(worth_table(model, worth))
    summary = "Why each candidate is in the model or out of it."
    return Section("Selection", summary, tuple(blocks))


def _move(step: Step) -> str:
    if step.entered:
        return "entered"
    return "left, with the wrong sign" if step.wrong_sign else "left"


def _p_values(model: Model) -> str:
    """Those in force. Without a variable, the model keeps no totals to work them out from."""
    chosen = model.fit_inputs.selection
    found: tuple[float | None, ...] = chosen.entry, chosen.stay
    if model.terms:
        found = chosen.p_values(model.kind, model.terms[0].tally.evidence)
    return ", ".join("automatic" if one is None else f"{one:g}" for one in found)


def _why(result: SelectionResult) -> str:
    if not result.leak or result.status is Status.LEAK:
        return result.reason
    return f"{result.reason} Possible leakage: {result.leak}".strip()


def correlation_section(model: Model) -> Section:
    names = Axis("", labels=tuple(model.names[:_MOST_CORRELATED]))
    values = np.array(model.correlation)[:_MOST_CORRELATED, :_MOST_CORRELATED]
    which = "variables" if len(values) == len(model.terms) else f"first {len(values)} variables"
    chart = Chart("correlation", "", names, names, heat=Heat("Correlation", values, Style.DECIMAL))
    return Section("Correlation", f"Between the model's {which}, as they are encoded.", (chart,))


def coefficients_section(model: Model) -> Section:
    explained = "R²" if model.kind is Kind.CONTINUOUS else "McFadden's R²"
    facts = (
        ("Method", model.title),
        ("Training rows", f"{model.rows:,}"),
        (explained, Style.DECIMAL.write(model.explained)),
    )
    if model.classes or model.joint:
        effects = model_tables.coefficients(model)
        rows = [(*row[0], *map(DECIMAL.of, row[1:])) for row in effects.itertuples()]
        about = _JOINT_EFFECTS if model.joint else _CLASS_EFFECTS
        header: tuple[str, ...] = ("Variable", "Bin", *(model.classes or ("Log-odds",)))
        estimates = table("Effects", header, rows, about)
    else:
        terms = [(term.name, term.estimate, term.vif) for term in model.terms]
        rows = [
            (name, *_estimate(one), Exact("vif", "VIF", vif, decimals=2) if vif else "")
            for name, one, vif in [(model_tables.INTERCEPT, model.intercepts[0], None), *terms]
            if one is not None
        ]
        about = " ".join(_reading_estimates(model))
        header = ("Variable", "Coefficient", "Std error", "p-value", "VIF")
        estimates = table("Estimates", header, rows, about)
    blocks: tuple[Block, ...] = (Facts(facts), *map(Notice, model.notices), estimates)
    return Section("Coefficients", "The regression, fitted on the training sample.", blocks)


def _reading_estimates(model: Model) -> Iterator[str]:
    if model.kind is Kind.BINARY:
        yield "On WoE, the right sign is negative."
    if model.fractional:
        yield "Each multiplies the logit of a bin's mean, so predictions stay within 0 and 1."
    if model.sandwich and model.fit_inputs.group:
        yield (
            f"The standard errors are sandwich errors, clustered by {model.fit_inputs.group} "
            "unless there are too few groups."
        )
    elif model.sandwich:
        yield "The standard errors are sandwich errors."
    yield (
        "The bins were chosen on the same rows, so the p-values are too small: judge the model on "
        "held-out rows."
    )


def _estimate(one: Estimate) -> Iterator[Cell]:
    yield DECIMAL.of(one.value)
    yield figure(DECIMAL, one.error)
    yield "–" if one.p_value is None else PValue("p_value", "p-value", one.p_value)


def card_section(card: Scorecard, project: Project) -> Section:
    rows = (
        row
        for one in card.characteristics
        for row in _card_rows(card, one, project.variables[one.name].binning)
    )
    header = (
        "Variable",
        "Bin",
        "Count",
        "Rows",
        "Event rate",
        "WoE",
        "Observed WoE",
        "Points",
        "Flags",
    )
    about = (
        "The intercept is shared evenly among the variables. WoE is the one used. It may be set by "
        "hand or by rule, and for a thin or pure (one-class) bin it may be nearer 0 than was "
        "observed. Otherwise a bin without rows is neutral."
    )
    reach = np.array([np.ptp(one.points) for one in card.characteristics])
    fixed = tuple(
        f"{one.name}, {one.bins.full_label(own.bin)}: {card.write(one.points[own.bin])} points. "
        f"{own.reason or 'No reason was given.'}"
        for one in card.characteristics
        for own in one.term.fixed
    )
    blocks: tuple[Block, ...] = (
        Bullets("Scale", tuple(scale_conventions(card))),
        table("Points", header, rows, about),
        *([Bullets("Points fixed by hand", fixed)] if fixed else []),
        Bars(
            "How far each variable can move a score",
            tuple(card.names),
            Column("reach", "Most points less fewest", reach, Style.AMOUNT),
        ),
    )
    return Section("Scorecard", "The points for each bin.", blocks)


def _card_rows(
    card: Scorecard, one: Characteristic, binning: Binning | None
) -> Iterator[tuple[Cell, ...]]:
    tally = one.term.tally
    for at, flags in enumerate(one.remarks(binning)):
        observed = one.observed_woe(at)
        yield (
            one.name,
            one.bins.full_label(at),
            COUNT.of(tally.count[at]),
            "" if tally.rows is None else COUNT.of(tally.row_counts[0, at]),
            figure(RATE, tally.mean[at]),
            DECIMAL.of(one.term.encoding[at]),
            "" if observed is None else DECIMAL.of(observed),
            points(card, one.points[at]),
            ", ".join(flags),
        )
