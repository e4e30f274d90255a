"""What the deployer needs: the input expected, and test cases with their right answers."""

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from scoredesk.core.bins import MISSING
from scoredesk.core.formula.tree import Type
from scoredesk.data.formula_values import with_derived
from scoredesk.model.card import Scorecard, Scores
from scoredesk.project.derived import Formulas
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.state import DataSource
from scoredesk.report.cells import points, table
from scoredesk.report.content import Block, Bullets, Section
from scoredesk.report.conventions import input_rules, input_type, takes_numbers
from scoredesk.report.expected_input import formula_rules
from scoredesk.report.formula_cases import Case, FormulaCases, Row
from scoredesk.report.test_cases import Input, base_applicant, probes
from scoredesk.sdk.figures import Exact
from scoredesk.sdk.tables import Cell


@dataclass(frozen=True)
class _Cases:
    """The base applicant, and then each case. Their `rows` hold raw columns only."""

    card: Scorecard
    formulas: Formulas

    @cached_property
    def _joined(self) -> FormulaCases:
        return FormulaCases(self.card, self.formulas)

    @cached_property
    def cases(self) -> list[Case]:
        own = (
            Case(one.name, {one.name: one.value}, one.purpose)
            for one in probes(self.card, exhaustive=False)
            if one.name not in self.formulas.derived
        )
        first = Case(self.card.names[0], {}, "the base applicant")
        return [first, *own, *self._joined.listed()]

    @cached_property
    def rows(self) -> list[Row]:
        known = base_applicant(self.card) | self._joined.base
        base = {name: known[name] for name in self.formulas.raw_names(self.card.names)}
        return [{**base, **case.changes} for case in self.cases]

    @cached_property
    def derived(self) -> pd.DataFrame:
        formulas = self.formulas
        return with_derived(formulas, self._joined.table(self.rows), formulas.derived)

    @cached_property
    def scores(self) -> Scores:
        derived = {name: self.derived[name] for name in self.formulas.derived}
        return self.card.score(pd.DataFrame(self.rows, dtype=object).assign(**derived))

    @cached_property
    def types(self) -> dict[str, str]:
        kinds = {name: raw.type.value for name, raw in self.formulas.inputs.items()}
        return kinds | {one.name: input_type(one.bins) for one in self.card.characteristics}

    @cached_property
    def _numbered(self) -> set[str]:
        """The columns whose levels are numbers."""
        return {
            one.name
            for one in self.card.characteristics
            if takes_numbers(one.bins) and not one.bins.numeric
        }

    def cell(self, name: str, value: Input) -> Cell:
        if isinstance(value, float) or (value is not None and name in self._numbered):
            return Exact("value", "Value", float(value))
        return value or ""

    def shown(self, name: str, value: Input) -> str:
        cell = self.cell(name, value)
        return (cell if isinstance(cell, str) else cell.text) or MISSING

    def result(self, name: str, at: int) -> str:
        """What a derived variable comes to in a case."""
        value = self.derived[name].iloc[at]
        if pd.isna(value):
            return MISSING
        if self.formulas.expression(name).type is Type.DATE:
            return str(value.date())
        return value if isinstance(value, str) else f"{value:.10g}"

    def earned(self, name: str, at: int) -> Cell:
        if name not in self.card.names:
            return ""
        place = self.card.names.index(name)
        return points(
            self.card, self.card.characteristics[place].points[self.scores.bins[place][at]]
        )


def cases_sections(
    card: Scorecard, data: DataSource, formulas: Formulas | None = None
) -> list[Section]:
    formulas = formulas or Formulas()
    cases = _Cases(card, formulas)
    base, scores = cases.rows[0], cases.scores
    answers = [
        (
            points(card, score),
            "" if math.isnan(chance) else Exact("probability", "Probability", chance, decimals=6),
        )
        for score, chance in zip(scores.total, scores.probability.tolist(), strict=True)
    ]
    applicant = (
        (name, cases.types[name], cases.shown(name, value), cases.earned(name, 0))
        for name, value in base.items()
    )
    computed = (
        (name, one.formula, cases.result(name, 0), cases.earned(name, 0))
        for name, one in formulas.derived.items()
    )
    changes = (
        (
            str(at + 1),
            ", ".join(case.changes),
            ", ".join(cases.shown(*change) for change in case.changes.items()),
            case.purpose,
            f"{case.name} = {cases.result(case.name, at)}" if case.name in formulas.derived else "",
            cases.earned(case.name, at),
            *answers[at],
        )
        for at, case in enumerate(cases.cases)
        if at
    )
    score, probability = (cell if isinstance(cell, str) else cell.text for cell in answers[0])
    expected = *input_rules(), *formula_rules(formulas)
    blocks: list[Block] = [
        Bullets("The input that the SQL, Python and PMML exports expect", expected),
        table(
            "Case 1: the base applicant",
            ("Column", "Type", "Value", "Points"),
            applicant,
            f"It scores {score}{probability and f', for a probability of {probability}'}.",
        ),
    ]
    if formulas.derived:
        headings = ("Variable", "Formula", "Value", "Points")
        blocks.append(table("What the code derives for case 1", headings, computed))
    changed = "one value" if all(len(case.changes) < 2 for case in cases.cases) else "these values"
    blocks.append(
        table(
            "The other cases",
            (
                "Case",
                "Column",
                "Value",
                "What it tries",
                "Derived",
                "Points",
                "Score",
                "Probability",
            ),
            changes,
            f"Each is the base applicant with {changed} changed.",
        )
    )
    whole = (
        (str(at + 1), *(cases.cell(*one) for one in row.items()), *answers[at])
        for at, row in enumerate(cases.rows)
    )
    # As the exported code names them.
    columns = (data.schema.get(name, ColumnSchema()).header or name for name in base)
    header = ("Case", *columns, "Expected score", "Expected probability")
    return [
        Section(
            "Test cases", "Made-up applicants with which to prove a deployment.", tuple(blocks)
        ),
        Section(
            "Test rows",
            "The test cases in full, to load. A blank is a missing value.",
            (table("", header, whole),),
            printable=False,
        ),
    ]
