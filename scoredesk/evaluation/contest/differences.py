"""What sets one model apart from another: its variables, their bins, and its settings."""

from collections.abc import Iterator
from dataclasses import fields

from scoredesk.core.decimals import write_edge, write_number
from scoredesk.project.fitted_model import Model, Term
from scoredesk.project.freshness import current_inference
from scoredesk.project.state import Project
from scoredesk.sdk import Table

_IN, _OUT = "in the model", "not in the model"
# The settings that the window does not call by their own names.
_TITLES = {
    "min_share": "Min bin size",
    "min_gap": "Min WoE gap",
    "max_p_value": "Max p-value",
    "max_psi": "Max PSI",
    "entry": "p to enter",
    "stay": "p to stay",
    "forced": "Forced in",
    "pdo": "PDO",
    "population_rate": "True bad rate",
    "cutoff": "Cut-off",
    "thin": "Thin bins",
    "blank": "Blanks",
    "unseen": "Unseen values",
}


def differences(first: Project, second: Project) -> Table:
    """A row for each thing in which the open models of two projects differ."""
    one, other = dict(_settings(first)), dict(_settings(second))
    rows = [
        (title, one.get(title, "–"), other.get(title, "–"))
        for title in one | other
        if one.get(title) != other.get(title)
    ]
    if first.model and second.model:
        rows += _variables(first.model, second.model)
    names = first.model_name, second.model_name
    title = f"What differs between {names[0]} and {names[1]}"
    return Table("differences", title, ("What", *names), tuple(rows))


def _settings(project: Project) -> Iterator[tuple[str, str]]:
    yield "Method", project.model.title if project.model else "not fitted"
    yield "Binner", project.method.binner
    inference = current_inference(project)
    yield "Reject inference", str(inference.settings.method) if inference else "none"
    done = project.model.recalibrations if project.model else ()
    yield "Recalibration", "; then ".join(one.in_short for one in done) or "none"
    yield "Rating grades", ", ".join(project.grades.in_words) if project.grades else "none"
    groups = project.method.limits, project.fallbacks, project.selection
    hidden = ["method", "as_written", "gives_odds"]
    if not project.scaling.gives_odds:
        hidden += "base_points", "base_odds", "pdo"
    for group in (*groups, project.scaling, project.policy):
        for field in fields(group):
            if field.name not in hidden:
                yield _title(field.name), _text(getattr(group, field.name))


def _variables(first: Model, second: Model) -> Iterator[tuple[str, str, str]]:
    ours, theirs = ({term.name: term for term in model.terms} for model in (first, second))
    # Those that only one model has come first.
    for name in sorted(ours | theirs, key=lambda name: name in ours and name in theirs):
        one, other = ours.get(name), theirs.get(name)
        if one is None or other is None:
            yield name, _IN if one else _OUT, _IN if other else _OUT
        elif one.bins != other.bins:
            yield name, _bins(one), _bins(other)
        elif one.tally.used != other.tally.used and first.title == second.title:
            yield name, _values(one), _values(other)
        if (fixed := _fixed(one)) != (others_fixed := _fixed(other)):
            yield f"{name}, fixed points", fixed, others_fixed


def _bins(term: Term) -> str:
    bins = term.bins
    held = [label for label, count in zip(bins.labels, term.tally.count, strict=True) if count]
    held = held or bins.labels  # an inherited card may not have been counted
    if bins.cuts and bins.regular == min(bins.homes):
        return f"{len(held)} bins, cut at {', '.join(map(write_edge, bins.cuts))}"
    return f"{len(held)} bins: {'; '.join(held)}"


def _values(term: Term) -> str:
    return "the same bins, at " + "; ".join(f"{value:z.4g}" for value in term.tally.encoding)


def _fixed(term: Term | None) -> str:
    if term is None or not term.fixed:
        return "none"
    return "; ".join(
        f"{term.bins.label(one.bin)}: {write_number(one.points)}" for one in term.fixed
    )


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " ").capitalize())


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "default" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
