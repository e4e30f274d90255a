"""Importing a card: as a project without data, or as one more model of a project."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import Policy, Selection
from scoredesk.core.overrides import NO_FALLBACKS
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_inputs import fitted_formulas
from scoredesk.io import is_project
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.lines import Doubt
from scoredesk.io.cards.reading import ReadCard, own_card, read_card
from scoredesk.io.project_file import load_project
from scoredesk.jobs.create import Spelling, as_keyword
from scoredesk.model.card_columns import column_meant, fitted_to_columns, text_levels
from scoredesk.model.card_direction import check_direction
from scoredesk.model.inherited import GivenCard, given_card, model_of, with_counts
from scoredesk.project.candidates import copy_model, for_use, in_model, rename_model, unused_name
from scoredesk.project.formula_copies import with_formulas_of
from scoredesk.project.formula_edits import held_as
from scoredesk.project.freshness import current_model
from scoredesk.project.inherited_bins import with_card_in_editor
from scoredesk.project.log_entry import Change, now
from scoredesk.project.settings import set_included
from scoredesk.project.state import FIRST_MODEL, ColumnType, DataSource, Project, Role, Variable

_SCALE = ("base_points", "base_odds", "pdo")


@dataclass(frozen=True)
class Imported:
    """`doubts` are what still needs the analyst's attention."""

    project: Project
    doubts: tuple[Doubt, ...]

    def notices(self, spell: Spelling = as_keyword) -> list[str]:
        def advice(option: str) -> str:
            options = ", ".join(map(spell, _SCALE if option in _SCALE else [option]))
            return f" See {options}." if option else ""

        return [doubt.text + advice(doubt.option) for doubt in self.doubts]


def read(
    path: Path, choices: CardChoices, project: Project | None = None, dataset: Dataset | None = None
) -> ReadCard:
    """A card's file, or a project's champion. Data settles if `25-34` is a range or a level."""
    if is_project(path):
        return card_of_project(load_project(path), path.name, choices)
    levels = text_levels(project, dataset) if project and dataset else {}
    return read_card(path, choices, levels)


def card_of_project(project: Project, source: str, choices: CardChoices) -> ReadCard:
    card = given_card(for_use(project), project.data.schema)
    return own_card(card, source, "a project of ScoreDesk", choices)


def new_from_card(found: ReadCard, choices: CardChoices, name: str | None = None) -> Imported:
    """A project that has the card's columns and no rows."""
    card = _renamed(found.card, choices.names)
    project = rename_model(_without_rows(card), FIRST_MODEL, name or _name_for(found))
    return Imported(_holding(project, card, found), tuple(found.unsettled))


def add_card(
    project: Project,
    dataset: Dataset | None,
    found: ReadCard,
    choices: CardChoices,
    name: str | None = None,
) -> Imported:
    """With the card as its open model. It is the champion only if no other model is fitted."""
    if project.target and project.target.kind is not Kind.BINARY:
        raise ScoreDeskError(
            f"A card needs a binary target, and this one is {project.target.kind}."
        )
    card = _renamed(found.card, choices.names)
    first = all((one or project).model is None for one in project.candidates.values())
    project = copy_model(project, name or unused_name(project, _name_for(found)))
    if first:
        project = replace(project, champion=project.model_name)
    if not project.data.rows:
        lacking = _without_rows(card).variables
        data = replace(project.data, schema=card.schema | project.data.schema)
        project = replace(project, data=data, variables=lacking | project.variables)
    elif card.formulas.derived:
        names = [one.name for one in card.variables]
        project, refused = with_formulas_of(project, _without_rows(card), names)
        for variable, why in refused.items():
            raise ScoreDeskError(f"The card's variable {variable!r} cannot be derived: {why}")
    project, card, notes = fitted_to_columns(project, dataset, card)
    project = _holding(project, card, found)
    if dataset is not None and project.target is not None:
        assert project.model is not None
        formulas = fitted_formulas(project, dataset, project.model.names)
        project = with_counts(
            replace(project, model=replace(project.model, formulas=formulas)), dataset
        )
        if any(doubt.option == "higher_is_riskier" for doubt in found.unsettled):
            check_direction(project)
    return Imported(project, (*found.unsettled, *map(Doubt, notes)))


def unmatched_variables(found: ReadCard, project: Project) -> list[str]:
    """Those of the card for which the project's data has no column."""
    names = [
        one.name for one in found.card.variables if one.name not in found.card.formulas.derived
    ]
    return [name for name in names if project.data.rows and not column_meant(name, project)]


def with_first_data(project: Project, dataset: Dataset) -> Project:
    """Cards that were imported without data, in the terms of the columns that they now have."""

    def matched(opened: Project) -> Project:
        model = current_model(opened)
        opened, card, _ = fitted_to_columns(opened, dataset, given_card(opened, {}))
        terms = model_of(card, "").terms
        model = replace(model, terms=terms)
        return _in_editor(replace(opened, model=model, reason_codes=card.reason_codes))

    for name in project.candidates:
        project = in_model(project, name, matched)
    return project


def _name_for(found: ReadCard) -> str:
    stem = "".join(filter(str.isprintable, Path(found.source).stem))
    return " ".join(stem.split())[:50].strip() or "Inherited"


def _renamed(card: GivenCard, names: Mapping[str, str]) -> GivenCard:
    own = [one.name for one in card.variables]
    bound = {*card.formulas.derived, *card.formulas.inputs}
    if strangers := [name for name in names if name not in own or name in bound]:
        raise ScoreDeskError(f"The card has no variable {listed(strangers)} that can be renamed.")
    variables = tuple(replace(one, name=names.get(one.name, one.name)) for one in card.variables)
    if len({one.name for one in variables}) < len(variables):
        raise ScoreDeskError("Two of the card's variables cannot read the same column.")
    schema = {
        names.get(name, name): replace(one, header="") if name in names else one
        for name, one in card.schema.items()
    }
    return replace(card, variables=variables, schema=schema)


def _without_rows(card: GivenCard) -> Project:
    def variable(bins: Bins) -> Variable:
        kind = ColumnType.NUMBER if bins.numeric else ColumnType.CATEGORY
        return Variable(kind, special=bins.special or None)

    variables = {one.name: variable(one.bins) for one in card.variables}
    for name, made in (card.formulas.inputs | card.formulas.derived).items():
        if name in card.formulas.derived:
            value, formula = card.formulas.expression(name), card.formulas.derived[name].formula
        else:
            value, formula = card.formulas.operands[name].value, ""
        kind = ColumnType.ORDERED if made.order else held_as(value.type)
        own = variables.get(name, Variable(kind, Role.IGNORED))
        kind = kind if made.order else own.type
        variables[name] = replace(
            own, type=kind, special=made.special or None, order=made.order, formula=formula
        )
    return Project(DataSource(None, "", 0, schema=card.schema), variables=variables)


def _holding(project: Project, card: GivenCard, found: ReadCard) -> Project:
    """The open model becomes the card."""
    # A scale can be given later, so its lack is read from the scaling and not kept as a notice.
    notices = tuple(doubt.text for doubt in found.unsettled if doubt.option not in _SCALE)
    model = model_of(card, found.source, notices)
    entry = Change(now(), "", "import card", after=f"{project.model_name}, from {found.source}")
    project = replace(
        project,
        model=model,
        scaling=card.scaling,
        policy=Policy(card.cutoff, project.policy.gain, project.policy.loss),
        selection=Selection(),
        inference=None,
        rejects=None,
        grades=card.grades,
        reason_codes=card.reason_codes,
        fallbacks=NO_FALLBACKS,
        changes=(*project.changes, entry),
    )
    return _in_editor(project)


def _in_editor(project: Project) -> Project:
    """A refit starts from the card's variables alone."""
    assert project.model is not None
    others = set_included(project, project.variables, False)
    return with_card_in_editor(set_included(others, project.model.names, True))
