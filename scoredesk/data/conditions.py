"""The rows that meet a condition."""

import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.state import Project


def raw_columns(project: Project, condition: str) -> set[str]:
    raise ScoreDeskError("This version cannot read conditions.")


def rows_where(project: Project, frame: pd.DataFrame, condition: str) -> Bools:
    raise ScoreDeskError("This version cannot read conditions.")
