"""Matching an inherited card to a project's columns: their names, types and spellings."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from scoredesk.core.bins import Bins
from scoredesk.core.codes import codes_for
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import column_type
from scoredesk.model.inherited import GivenCard, GivenVariable
from scoredesk.project import settings
from scoredesk.project.inheritance import Written
from scoredesk.project.input_schema import levels_of, loose_key
from scoredesk.project.read_options import Misread
from scoredesk.project.state import ColumnType, Project, Role

_JOINED = re.compile(r" *[/;&+] *| (?:or|and) ", re.IGNORECASE)


class _TextLevels(Mapping[str, frozenset[str]]):
    """Found only when asked for, since a card reads few of the columns."""

    def __init__(self, project: Project, dataset: Dataset) -> None:
        self._project, self._dataset = project, dataset

    def __getitem__(self, name: str) -> frozenset[str]:
        project, dataset = self._project, self._dataset
        column = column_meant(name, project)
        if column is None or not project.variables[column].type.has_levels:
            raise KeyError(name)
        if column_type(dataset.column(project, column)) is not ColumnType.CATEGORY:
            raise KeyError(name)
        return frozenset(_open_levels(project, dataset, column))

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._project.variables if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def text_levels(project: Project, dataset: Dataset) -> Mapping[str, frozenset[str]]:
    """By a card's name for it, the levels of each column that holds text."""
    return _TextLevels(project, dataset)


def _open_levels(project: Project, dataset: Dataset, name: str) -> tuple[str, ...]:
    values = dataset.values_in(project, name, numeric=False)
    if project.target is None:
        return values.levels or ()
    met = set(values.numbers[~dataset.sealed_in_frame(project) & ~values.blank].tolist())
    return tuple(level for at, level in enumerate(values.levels or ()) if at in met)


def column_meant(name: str, project: Project) -> str | None:
    """`Loan amount` is the column `loan_amount`, if only one is like it."""

    def key(text: str) -> str:
        return loose_key(text.replace("_", " ").replace(".", " "))

    if name in project.variables:
        return name
    alike = [column for column in project.variables if key(column) == key(name)]
    return alike[0] if len(alike) == 1 else None


def fitted_to_columns(
    project: Project, dataset: Dataset | None, card: GivenCard
) -> tuple[Project, GivenCard, list[str]]:
    """The project with its columns set up for the card, the card in their terms, and notes.

    What the project's other models rest on is left as it is.
    """
    variables, notes = [], []
    for one in card.variables:
        name = column_meant(one.name, project)
        if name is None:
            cause = not_found("column", one.name, project.variables)
            raise Misread(f"The card does not fit this data. {cause}", "names")
        if name != one.name:
            notes.append(f"The card's {one.name!r} is the column {name!r}.")
        one = replace(one, name=name)
        project, one = _of_one_type(project, dataset, one)
        if dataset is not None and not one.bins.numeric:
            one = _with_spellings(project, dataset, one)
            notes += _unmet_levels(one, _open_levels(project, dataset, name))
        variable = project.variables[name]
        codes = codes_for(project.special_for(name), numeric=one.bins.numeric)
        lacking = [code for code in one.bins.special if code not in codes]
        if lacking and _is_free(project, name):
            project = settings.set_own_special(project, name, (*codes, *lacking))
        elif lacking:
            notes.append(
                f"The card keeps special codes of {name!r} apart, which this project does not. "
                "It scores them as written, but the editor shows them among the other values."
            )
        if variable.role is Role.IGNORED and _is_free(project, name):
            project = settings.set_role(project, name, Role.PREDICTOR)
        variables.append(one)
    if len({one.name for one in variables}) < len(variables):
        raise Misread("Two of the card's variables read the same column.", "names")
    return project, replace(card, variables=tuple(variables)), notes


def _is_free(project: Project, name: str) -> bool:
    """Whether a column may be set up otherwise without undoing any work."""
    for other in project.candidates.values():
        variable = other and other.variables.get(name)
        if other and other.model and name in other.model.formulas.behind(other.model.names):
            return False
        if variable and variable.hand_edited:
            return False
    return True


def _of_one_type(
    project: Project, dataset: Dataset | None, one: GivenVariable
) -> tuple[Project, GivenVariable]:
    name, variable = one.name, project.variables[one.name]
    if variable.role in (Role.TARGET, Role.WEIGHT) or variable.type is ColumnType.DATE:
        what = "a date" if variable.type is ColumnType.DATE else f"the {variable.role}"
        raise ScoreDeskError(f"The card gives points for {name!r}, which is {what} here.")
    if one.bins.numeric == (variable.type is ColumnType.NUMBER):
        return project, one
    if not one.bins.numeric:
        if all(isinstance(code, str) for code in codes_for(levels_of(one.bins), numeric=True)):
            raise _no_level_matches(one, "numbers")
        if _is_free(project, name):
            return settings.set_type(project, name, ColumnType.CATEGORY), one
        return project, _as_codes(one)
    held = dataset and column_type(dataset.column(project, name))
    if held is ColumnType.NUMBER and _is_free(project, name):
        return settings.set_type(project, name, ColumnType.NUMBER), one
    why = (
        " Another model rests on that: derive a copy for the card."
        if held is ColumnType.NUMBER
        else ""
    )
    raise ScoreDeskError(f"The card has ranges for {name!r}, which is a category here.{why}")


def _as_codes(one: GivenVariable) -> GivenVariable:
    """Categories of a column that stays one of numbers: each is a code, and the rest a range."""
    bins, points = one.bins, one.written.points
    homes = {level: at for at, group in enumerate(bins.groups or ()) for level in group}
    homes |= {str(code): home for code, home in zip(bins.special, bins.homes, strict=False)}
    by_code = {codes_for([level], numeric=True)[0]: home for level, home in homes.items()}
    old = [*by_code.values(), bins.missing_bin]
    coded = Bins(special=tuple(by_code), homes=tuple(home + 1 for home in old))
    sources = [bins.homes[-1], *dict.fromkeys(old)]
    written = Written(tuple(points[home] for home in sources), one.written.best)
    codes = {at: one.bin_codes[home] for at, home in enumerate(sources) if home in one.bin_codes}
    return replace(one, bins=coded, written=written, bin_codes=codes)


def _with_spellings(project: Project, dataset: Dataset, one: GivenVariable) -> GivenVariable:
    """The data's `OWN` takes the place of the card's `Own`, which is how it would be scored."""
    rule, met = (
        project.data.input_rule(one.name, one.bins),
        _open_levels(project, dataset, one.name),
    )
    spelt: dict[object, list[str]] = {}
    for level in met:
        spelt.setdefault(level if level in rule.levels else rule.read(level), []).append(level)
    if met and not spelt.keys() & set(rule.levels):
        raise _no_level_matches(one, "none of those")
    groups = tuple(
        tuple(own for level in group for own in spelt.get(level, [level]))
        for group in one.bins.groups or ()
    )
    return replace(one, bins=replace(one.bins, groups=groups))


def _unmet_levels(one: GivenVariable, met: tuple[str, ...]) -> list[str]:
    """A category that no row has, beside some that the card lacks, may be those miswritten."""
    written = levels_of(one.bins)
    unmet, unlisted = (
        [level for level in levels if level not in known]
        for levels, known in ((written, set(met)), (met, set(written)))
    )
    keys = set(map(loose_key, unlisted))
    for label in unmet:
        parts = _JOINED.split(label)
        if len(parts) > 1 and keys.issuperset(map(loose_key, parts)):
            raise ScoreDeskError(
                f"The card lists {label!r} for {one.name!r}. No row has that category, but rows "
                f"have {listed(parts)}. If it means those, write them with commas between."
            )
    if not (unmet and unlisted):
        return []
    return [
        f"In {one.name!r}, no row has the card's {listed(unmet, 4)}, and the card does not list "
        f"the data's {listed(unlisted, 4)}. Check that they are not the same, spelt otherwise."
    ]


def _no_level_matches(one: GivenVariable, held: str) -> ScoreDeskError:
    levels = listed(levels_of(one.bins), 4)
    return ScoreDeskError(
        f"The card lists {levels} for {one.name!r}, but that column holds {held}."
    )
