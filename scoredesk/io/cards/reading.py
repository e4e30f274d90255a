"""From a path to a card: tell what sort of file it is, and call its reader."""

from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.io.cards import description
from scoredesk.io.cards.assemble import assemble
from scoredesk.io.cards.choices import CardChoices
from scoredesk.io.cards.grid import Grid, is_workbook, sheet_grids, text_grid
from scoredesk.io.cards.lines import Doubt, Draft
from scoredesk.io.cards.pmml import read_pmml
from scoredesk.io.cards.points_table import Levels, read_points_table
from scoredesk.io.cards.table_rows import find_header, rows_under
from scoredesk.io.cards.xml_tree import parse_xml
from scoredesk.io.tables.formats import naming_faults
from scoredesk.model.inherited import GivenCard
from scoredesk.project.read_options import Misread, ReadOptions

_LARGEST_BYTES = 50 << 20
_PICKLES = (".pkl", ".pickle", ".joblib", ".rds", ".rdata", ".rda")
_OWN = "an export of ScoreDesk"
_EDITED = (
    "It has been edited since ScoreDesk exported it, and code is never run to see what it does. "
    "Import the export as it was, or a table of its points."
)


@dataclass(frozen=True)
class ReadCard:
    """`kind` names the sort of file. `source` is its name."""

    card: GivenCard
    source: str
    kind: str
    doubts: tuple[Doubt, ...] = ()

    @property
    def unsettled(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if not doubt.settled]


def read_card(path: Path, choices: CardChoices, levels: Levels | None = None) -> ReadCard:
    """`levels` are those of the data's columns of text, where the card is to join a project."""
    with naming_faults(path):
        found = _read(path, choices, levels or {})
        if isinstance(found, GivenCard):
            return own_card(found, path.name, _OWN, choices)
        card, doubts = assemble(found, choices)
    return ReadCard(card, path.name, found.kind, tuple(doubts))


def own_card(card: GivenCard, source: str, kind: str, choices: CardChoices) -> ReadCard:
    if replace(choices, names={}) != CardChoices():
        raise ScoreDeskError("It is ScoreDesk's own card, which takes no choice but of names.")
    return ReadCard(card, source, kind)


def _read(path: Path, choices: CardChoices, levels: Levels) -> GivenCard | Draft:
    if not path.is_file():
        raise ScoreDeskError("There is no such file.")
    if path.stat().st_size > _LARGEST_BYTES:
        raise ScoreDeskError(f"It is over {_LARGEST_BYTES >> 20} MB, too large to be a card.")
    content, suffix = path.read_bytes(), path.suffix.lower()
    if not content.strip():
        raise ScoreDeskError("The file is empty.")
    if suffix in _PICKLES or content.startswith(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
    ):
        raise ScoreDeskError(
            "It is a saved object, and loading one can run any code. Where it was made, save its "
            "table of points as CSV."
        )
    if is_workbook(path, content):
        return _workbook(sheet_grids(path), choices, levels)
    text = content.decode("utf-8-sig", errors="replace")
    xml = text.replace("\0", "").lstrip("\ufffd \t\r\n").startswith("<")
    if description.is_described(text):
        if card := description.described(text, description.code_of(text)):
            return card
        if not xml:
            raise ScoreDeskError(_EDITED)
    if xml or suffix in (".pmml", ".xml"):
        return read_pmml(parse_xml(content))
    if suffix in (".sql", ".py"):
        raise ScoreDeskError(
            "Code is never run, and this has no description of its card, as ScoreDesk's exports "
            "have at their end. Import the card's PMML, or a table of its points."
        )
    options = ReadOptions(encoding=choices.encoding, separator=choices.separator)
    return _table([text_grid(path, options)], choices, levels)


def _workbook(grids: list[Grid], choices: CardChoices, levels: Levels) -> GivenCard | Draft:
    """In our own, a card whose points were edited is read from its sheet like any table."""
    by_name = {grid.name: grid for grid in grids}
    if choices.sheet is not None:
        if choices.sheet not in by_name:
            raise Misread(str(not_found("sheet", choices.sheet, by_name)), "sheet")
        return _table([by_name[choices.sheet]], choices, levels)
    if {"Scorecard", "Conventions"} <= by_name.keys():
        grids = [by_name["Scorecard"]]
        if description.SHEET in by_name and (header := find_header(grids[0])):
            text = "\n".join(map("".join, by_name[description.SHEET].rows))
            shown = [(row.variable, row.label, row.points) for row in rows_under(grids[0], header)]
            if (card := description.described(text, "")) and description.shows(card, shown):
                return card
    return _table(grids, choices, levels)


def _table(grids: list[Grid], choices: CardChoices, levels: Levels) -> Draft:
    found = [(grid, header) for grid in grids if (header := find_header(grid))]
    if not found:
        raise ScoreDeskError(
            "No row of it heads a table of points. Head its columns Variable, Bin and Points."
        )
    if len(found) > 1:
        names = listed(grid.name for grid, _ in found)
        raise Misread(f"The sheets {names} each hold a table of points: name one.", "sheet")
    return read_points_table(*found[0], choices, levels)
