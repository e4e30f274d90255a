"""Taking over another project's formulas, so that the bins of its derived variables can follow."""

from collections.abc import Sequence
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tokens import meant_by, with_exact_names
from scoredesk.project import settings
from scoredesk.project.derived import Formulas
from scoredesk.project.formula_edits import put_formula
from scoredesk.project.formulas import formulas_among
from scoredesk.project.ordering import set_order
from scoredesk.project.state import Project, Role, Variable


def with_formulas_of(
    project: Project, source: Project, names: Sequence[str] | None
) -> tuple[Project, dict[str, str]]:
    """With those that it lacks; and by name, why others cannot be had. It keeps its own formulas.

    A new formula's inputs take the source's special codes and orders, as it depends on them.
    """
    target = [source.target.column] if source.target and project.target is None else []
    formulas = formulas_among(source, source.derived if names is None else [*names, *target])
    if formulas.derived and project.target is None:
        project = settings.set_special(project, source.special)
    refused: dict[str, str] = {}
    for name, theirs in formulas.derived.items():
        behind = formulas.behind([name])
        if any(one in refused for one in behind):
            refused[name] = "a variable that it is made from cannot be copied."
        elif mine := meant_by(name, project.variables):
            wanted = with_exact_names(theirs.formula, project.variables, {})
            if project.variables[mine[0]].formula.split() != wanted.split():
                refused[name] = "this project has another column of that name."
        else:
            try:
                made = project
                for one in behind[1:]:
                    made = _read_alike(made, source, one)
                project = _read_alike(put_formula(made, name, theirs.formula), source, name)
            except ScoreDeskError as error:
                refused[name] = f"its formula does not work here. {error}"
    return project, refused


def _read_alike(project: Project, source: Project, name: str) -> Project:
    for mine in meant_by(name, project.variables):
        if project.special_for(mine) != source.special_for(name):
            project = settings.set_own_special(project, mine, source.special_for(name))
        if order := source.order_for(name):
            project = set_order(project, mine, order)
    return project


def computable(source: Project, columns: list[str]) -> list[str]:
    """The source's variables that these raw columns give. A derived name among them gives none."""
    formulas, present = formulas_among(source, source.derived), set(columns)
    derived = [name for name in source.derived if present.issuperset(formulas.raw_names([name]))]
    return [*(name for name in columns if name not in formulas.derived), *derived]


def with_inputs(
    predictors: dict[str, Variable], source: Project, formulas: Formulas
) -> dict[str, Variable]:
    """With all that their formulas read, under the source's special codes."""
    variables = dict(predictors)
    for name in (*formulas.inputs, *formulas.derived):
        theirs = source.variables[name]
        unused = replace(theirs, role=Role.IGNORED, stale=theirs.binning is not None)
        variables[name] = replace(predictors.get(name, unused), special=source.special_for(name))
    return variables
