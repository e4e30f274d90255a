"""A regression's loss and its derivatives, in SQL."""

from scoredesk.core.bins import Bins
from scoredesk.core.target import Kind
from scoredesk.data.groupings import Trial
from scoredesk.engines.columns import Columns

# Past these log-odds a probability is 0 or 1 to any purpose, and PostgreSQL's EXP may fail.
_MOST_LOG_ODDS = 36.0


def slope_terms(columns: Columns, trial: Trial) -> list[str]:
    """Each row's part of the figures of a `Slope`, in their order."""
    query, say, target = columns.query, columns.query.say, columns.project.target
    assert target is not None
    if target.kind is Kind.BINARY:
        y = columns.by_bin(target.column, Bins(groups=(target.events,)), [1.0, 0.0, 0.0])
    else:
        y = columns.number(target.column)
    values = [columns.by_bin(key.name, key.bins, figures) for key, figures in trial.columns]
    pairs = zip(values, trial.coefficients.tolist(), strict=True)
    linear = " + ".join(
        [say.literal(trial.intercept), *(f"{x} * {say.literal(b)}" for x, b in pairs)]
    )
    if trial.logistic:
        low, high = map(say.literal, (-_MOST_LOG_ODDS, _MOST_LOG_ODDS))
        linear = query.named(f"GREATEST(LEAST({linear}, {high}), {low})")
        odds = query.named(f"EXP({linear})")
        error = query.named(f"{y} - {odds} / (1 + {odds})")
        deviance = f"2 * (LN(1 + {odds}) - {y} * {linear})"
    else:
        error = query.named(f"{y} - ({linear})")
        deviance = f"{error} * {error}"
    return [deviance, f"{error} * {error}", error, *(f"{error} * {x}" for x in values)]
