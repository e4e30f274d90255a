"""What a report or an export says of an inherited card, which nothing here has fitted."""

import math
from collections.abc import Iterator

from scoredesk.core.target import Kind
from scoredesk.model.card import BASE_POINTS, Characteristic, Scorecard, current_card
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project
from scoredesk.report.cells import COUNT, DECIMAL, RATE, figure, points, table
from scoredesk.report.change_log import changes_section
from scoredesk.report.content import Bullets, Facts, Notice, Report, Section
from scoredesk.report.conventions import scale_conventions
from scoredesk.report.document import front_matter, sign_off_sections
from scoredesk.report.for_deployers import cases_sections
from scoredesk.sdk.tables import Cell


def inherited_conventions(project: Project) -> list[str]:
    model = current_model(project)
    assert model.inherited is not None
    return [
        f"The card was imported from {model.inherited.source}, and scores as it is written there.",
        "A square bracket takes in its edge, and a round one leaves it out.",
        "A value is tested as missing, then as a special code, then by interval or group.",
        "A row gets no score if the card has no points for one of its values.",
    ]


def inherited_card_section(card: Scorecard, *, counted: bool) -> Section:
    base: list[tuple[Cell, ...]] = [(BASE_POINTS, "", "", "", "", points(card, card.base_points))]
    rows = base if card.base_points else []
    rows += (row for one in card.characteristics for row in _rows(card, one, counted))
    about = "The points are as they were imported."
    if counted:
        about += " The other figures were counted on this project's training rows."
    header = ("Variable", "Bin", "Count", "Event rate", "WoE", "Points")
    blocks = Bullets("Scale", tuple(scale_conventions(card))), table("Points", header, rows, about)
    return Section("Scorecard", "The points for each bin.", blocks)


def _rows(card: Scorecard, one: Characteristic, counted: bool) -> Iterator[tuple[Cell, ...]]:
    tally = one.term.tally
    for at, earned in enumerate(one.points):
        figures: tuple[Cell, ...] = "", "", ""
        if counted:
            woe = tally.woe[at] if tally.count[at] else math.nan
            figures = COUNT.of(tally.count[at]), figure(RATE, tally.mean[at]), figure(DECIMAL, woe)
        yield one.name, one.bins.full_label(at), *figures, points(card, earned)


def report_without_rows(project: Project, stamp: str) -> Report:
    """The card and its test cases, which is all there is until it has data and a target."""
    model, card = current_model(project), current_card(project)
    facts = (
        ("Model", f"{model.title}, with {len(model.terms):,} variables"),
        ("Scores", " to ".join(map(card.show, card.range)) + f"; {card.scaling.direction}"),
    )
    notices = (*model.notices, "The card has been given no data, so it is not evaluated here.")
    stated = Bullets("", tuple(inherited_conventions(project)))
    sections = (
        Section(
            "Summary", "", (*front_matter(project.document), Facts(facts), *map(Notice, notices))
        ),
        *sign_off_sections(project.document),
        Section("Conventions", "How to read this report.", (stated,)),
        inherited_card_section(card, counted=False),
        *cases_sections(card, project.data, model.formulas),
        changes_section(project, Kind.BINARY),
    )
    return Report(project.document.title or f"Scorecard: {project.model_name}", stamp, sections)
