"""What the deployer needs: the input expected, and test cases with their right answers."""

from scoredesk.core.bins import MISSING
from scoredesk.model.card import Characteristic, Scorecard
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.state import DataSource
from scoredesk.report.cells import points, table
from scoredesk.report.content import Bullets, Section
from scoredesk.report.conventions import input_rules, input_type, takes_numbers
from scoredesk.report.test_cases import Input, Probe, base_applicant, probe_rows, probes
from scoredesk.sdk.figures import Exact
from scoredesk.sdk.tables import Cell


def cases_sections(card: Scorecard, data: DataSource) -> list[Section]:
    base, names = base_applicant(card), card.names
    cases = [Probe(names[0], base[names[0]], "the base applicant"), *probes(card, exhaustive=False)]
    rows = probe_rows(card, cases)
    scores = card.score(rows)
    earned = {name: scores.points(at) for at, name in enumerate(names)}
    by_name = dict(zip(names, card.characteristics, strict=True))
    answers = [
        (points(card, score), Exact("probability", "Probability", probability, decimals=6))
        for score, probability in zip(scores.total, scores.probability.tolist(), strict=True)
    ]

    def shown(name: str, value: Input) -> str:
        cell = _value(by_name[name], value)
        return (cell if isinstance(cell, str) else cell.text) or MISSING

    applicant = (
        (
            name,
            input_type(one.bins),
            shown(name, base[name]),
            points(card, earned[name][0]),
        )
        for name, one in by_name.items()
    )
    changes = (
        (
            str(at + 1),
            case.name,
            shown(case.name, case.value),
            case.purpose,
            points(card, earned[case.name][at]),
            *answers[at],
        )
        for at, case in enumerate(cases)
        if at
    )
    score, probability = (cell.text for cell in answers[0])
    blocks = (
        Bullets("The input that the SQL, Python and PMML exports expect", input_rules()),
        table(
            "Case 1: the base applicant",
            ("Column", "Type", "Value", "Points"),
            applicant,
            f"It scores {score}, for a probability of {probability}.",
        ),
        table(
            "The other cases",
            ("Case", "Column", "Value", "What it tries", "Points", "Score", "Probability"),
            changes,
            "Each is the base applicant with one value changed.",
        ),
    )
    whole = (
        (str(at + 1), *map(_value, card.characteristics, row), *answers[at])
        for at, row in enumerate(rows.to_numpy().tolist())
    )
    # As the exported code names them.
    columns = (data.schema.get(name, ColumnSchema()).header or name for name in names)
    header = ("Case", *columns, "Expected score", "Expected probability")
    return [
        Section("Test cases", "Made-up applicants with which to prove a deployment.", blocks),
        Section(
            "Test rows",
            "The test cases in full, to load. A blank is a missing value.",
            (table("", header, whole),),
            printable=False,
        ),
    ]


def _value(one: Characteristic, value: Input) -> Cell:
    word_among_numbers = one.bins.numeric and isinstance(value, str)
    if value is not None and takes_numbers(one.bins) and not word_among_numbers:
        return Exact("value", "Value", float(value))
    return str(value or "")
