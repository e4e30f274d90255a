"""The derived variables, and how each is computed."""

from scoredesk.core.codes import write_codes
from scoredesk.core.formula.tree import Type
from scoredesk.project.fitted_model import Model
from scoredesk.project.formulas import formulas_of, raw_columns, row_deciders
from scoredesk.project.state import Project, Role
from scoredesk.report.cells import table
from scoredesk.report.content import Section

_RULES = (
    "A blank, a special code or a division by zero gives a blank, unless the formula names that "
    "code or says otherwise. Division is never of whole numbers. Comparisons of text ignore the "
    "case of A to Z. Dates count in whole days, months or years."
)
_READ_AS = {Type.NUMBER: "number", Type.TEXT: "text", Type.DATE: "date"}


def formulas_sections(project: Project, model: Model | None) -> list[Section]:
    if not project.derived:
        return []
    formulas, terms = formulas_of(project, project.derived), model.names if model else []
    feeding, deciding = formulas.behind(terms), formulas.behind(row_deciders(project))

    def use(name: str) -> str:
        role = project.variables[name].role
        if name in terms:
            return "in the model"
        if name in feeding:
            return "feeds a variable in the model"
        if role is Role.TARGET or name not in deciding:
            return "candidate" if role is Role.PREDICTOR else str(role)
        return "feeds the target or an exclusion"

    made = ((name, project.variables[name].formula, use(name)) for name in project.derived)
    scored = {column for name in terms for column in raw_columns(project, name)}
    read = (
        (
            name,
            _READ_AS[raw.type],
            "" if raw.type is Type.DATE else write_codes(raw.special),
            "" if model is None else "yes" if name in scored else "no",
        )
        for name, raw in sorted(formulas.inputs.items())
    )
    blocks = (
        table("", ("Variable", "Formula", "Use"), made, _RULES),
        table("Raw columns", ("Column", "Read as", "Special codes", "Needed to score"), read),
    )
    summary = "Variables that are computed from other columns. Scoring needs only the raw columns."
    return [Section("Derived variables", summary, blocks)]
