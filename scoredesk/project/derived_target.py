"""A target that is made by a formula, and the columns that it is made from."""

from dataclasses import dataclass, replace

from scoredesk.core.formula.tokens import tokens
from scoredesk.project.derived import Formulas, RawInput
from scoredesk.project.formulas import formulas_of, is_derived
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import Project, Role

BAD, INDETERMINATE, GOOD = "bad", "indeterminate", "good"


@dataclass(frozen=True)
class Definition:
    """A row is bad if it meets `event`; failing that, indeterminate if it meets `indeterminate`.

    The rest are good, unless `event` is blank for them, as their target then is.
    """

    event: str
    indeterminate: str = ""

    @property
    def formula(self) -> str:
        middle = f" WHEN {self.indeterminate} THEN '{INDETERMINATE}'" if self.indeterminate else ""
        return (
            f"CASE WHEN {self.event} THEN '{BAD}'{middle} WHEN NOT ({self.event}) THEN '{GOOD}' END"
        )

    def __str__(self) -> str:
        middle = f"; otherwise indeterminate if {self.indeterminate}" if self.indeterminate else ""
        return " ".join(f"Bad if {self.event}{middle}".split())

    @classmethod
    def behind(cls, formula: str) -> "Definition | None":
        """None for a formula that no definition gives."""
        conditions, depth, start = [], 0, 0
        for token in tokens(formula):
            depth += (token.syntax == "CASE") - (token.syntax == "END")
            if depth == 1 and token.syntax == "WHEN":
                start = token.end
            elif depth == 1 and token.syntax == "THEN":
                conditions.append(formula[start : token.start].strip())
        found = cls(*conditions[:-1]) if len(conditions) in (2, 3) else None
        return found if found and found.formula == formula else None


def definition_of(project: Project) -> Definition | None:
    target = project.target
    return Definition.behind(project.variables[target.column].formula) if target else None


def target_formulas(project: Project) -> Formulas:
    """All that computes a derived target on the project's own rows; empty for any other target."""
    if project.target is None or not is_derived(project, project.target.column):
        return Formulas()
    found = formulas_of(project, [project.target.column])
    # How other files' cells would be read changes with the bins, and is of no account here.
    inputs = {
        name: RawInput(raw.type, special=raw.special, order=raw.order)
        for name, raw in found.inputs.items()
    }
    return replace(found, inputs=inputs)


def target_sources(project: Project) -> list[str]:
    """The raw and derived columns from which the target is made."""
    return target_formulas(project).behind([project.target.column])[1:] if project.target else []


def without_target_sources(before: Project, after: Project) -> Project:
    """Ignore each predictor that the target has just come to be made from.

    The analyst may make one a predictor again, as the exposure under a loss rate may be.
    """
    known = target_sources(before)
    ignored = {
        name: replace(variable, role=Role.IGNORED, reason=IgnoredAs.MAKES_TARGET)
        for name in target_sources(after)
        if name not in known and (variable := after.variables[name]).role is Role.PREDICTOR
    }
    return after.with_variables(ignored) if ignored else after
