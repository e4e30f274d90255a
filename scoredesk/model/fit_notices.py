"""What a validator must be told of a fitted model."""

import numpy as np

from scoredesk.core.errors import listed
from scoredesk.core.stability import LARGE_SHIFT
from scoredesk.core.target import Kind
from scoredesk.project.fitted_model import Model, SelectionResult, Status, Term

HIGH_VIF = 5.0
_FEW_ROWS = 20


def notices_of(model: Model) -> list[str]:
    notices = [
        notice for result in model.selection_results for notice in _of_candidate(model, result)
    ]
    if not model.terms:
        notices.append("No variable was selected, so every row gets the same prediction.")
    if model.fixing_gini:
        notices.append(_cost_of_fixing(model, *model.fixing_gini))
    drifting = [
        one.name for one in model.selection_results if one.kept and (one.psi or 0) >= LARGE_SHIFT
    ]
    if drifting:
        notices.append(
            f"Drift: the PSI of {listed(drifting)} is {LARGE_SHIFT:g} or more between "
            f"{model.psi_between}. A limit on PSI would leave such variables out."
        )
    for at, term in enumerate(model.terms):
        links = np.abs(model.correlation[at]) * (np.arange(len(model.terms)) != at)
        nearest = int(links.argmax())
        twin = f"{model.names[nearest]!r} (correlation {model.correlation[at][nearest]:.2f})"
        notices += _thin_evidence(term) if model.kind is Kind.BINARY else []
        if term.wrong_sign:
            notices.append(
                f"Wrong sign: {term.name!r} is forced in, and its effect runs against its own "
                f"bins. It overlaps most with {twin}."
            )
        if term.vif is not None and term.vif > HIGH_VIF:
            notices.append(
                f"Collinearity: {term.name!r} has a VIF of {term.vif:,.1f}. "
                f"It overlaps most with {twin}."
            )
    return notices


def _cost_of_fixing(model: Model, free: float, fixed: float) -> str:
    names = listed(term.name for term in model.terms if term.fixed)
    return (
        f"Points are fixed by hand in {names}. That {'costs' if fixed <= free else 'adds'} "
        f"{abs(free - fixed):.4f} of Gini on the training rows: {fixed:.4f}, against {free:.4f}."
    )


def _thin_evidence(term: Term) -> list[str]:
    """Only an interval or group can earn this: a thin blank or special bin is held back."""
    safest = int(term.effects[0].argmin())
    rows = term.tally.row_counts[0, safest]
    if safest >= term.bins.regular or not 0 < rows < _FEW_ROWS:
        return []
    return [
        f"Thin evidence: {term.name!r} gives its most points to {term.bins.label(safest)}, "
        f"which has only {rows:.0f} of the training rows. Consider merging that bin."
    ]


def _of_candidate(model: Model, result: SelectionResult) -> list[str]:
    name, status = result.name, result.status
    if result.kept and result.leak:
        return [
            f"Likely leakage: {name!r} is in the model. {result.leak} "
            "Keep it only if it is known before the outcome."
        ]
    if (
        name in model.fit_inputs.selection.forced
        and not result.kept
        and status is not Status.EXCLUDED
    ):
        return [f"{name!r} is forced in, but cannot be used. {result.reason}"]
    if status is Status.LEAK:
        return [f"Likely leakage: {name!r} is left out. {result.reason}"]
    if status is Status.SEPARATES and result.leak:
        return [f"Separation: {name!r} is left out, and may leak the target. {result.leak}"]
    return []
