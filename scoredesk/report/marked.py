"""A figure that a report or the window sets apart from its neighbours."""

from dataclasses import dataclass
from enum import StrEnum

from scoredesk.sdk import Metric
from scoredesk.sdk.tables import Cell


class Tone(StrEnum):
    DOUBT = "doubt"
    WARNING = "warning"
    ALARM = "alarm"


@dataclass(frozen=True)
class Marked(Metric):
    tone: Tone = Tone.WARNING


def tone_of(cell: Cell) -> str:
    return cell.tone if isinstance(cell, Marked) else ""
