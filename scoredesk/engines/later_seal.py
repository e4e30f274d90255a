"""Which rows of a later table are those of the sealed test sample, as conditions in SQL."""

from collections.abc import Iterable, Sequence

import numpy as np

from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.engines import lots
from scoredesk.engines.columns import Columns
from scoredesk.engines.strata import drawn_sample
from scoredesk.evaluation.monitoring.sealed import LOT_SEED, own_lots, sealed_in_frame
from scoredesk.project.baseline import SealMarks
from scoredesk.runtime.parallel import Progress

# Two lots make one number, which strangers all but never share.
_SECOND_LOT = 2**31


def witnesses_found(columns: Columns, marks: SealMarks, progress: Progress) -> int:
    if not marks.lots:
        return 0
    query, lot = columns.query, _lot(columns, marks.columns)
    among = f"{lot} <= {max(marks.lots)} AND {_among(lot, marks.lots)}"
    sql = f"SELECT COUNT(DISTINCT {lot}) AS found FROM {query.rows} WHERE {among}"
    return int(query.engine.fetch(sql, progress)[0][0].as_py())


def in_test_period(columns: Columns, last: str) -> str:
    split = columns.project.split
    assert split.column is not None
    assert split.test_from is not None
    return f"{columns.value(split.column).name} BETWEEN {_days(split.test_from)} AND {_days(last)}"


def drawn_again(columns: Columns, until: str | None) -> str:
    """The rows that a sampled table's split draws for testing, unless they are dated later."""
    drawn, time = f"({drawn_sample(columns)}) = {int(Sample.TEST)}", columns.project.time
    if until is None or time is None:
        return drawn
    return f"{drawn} AND COALESCE({columns.value(time).name} <= {_days(until)}, TRUE)"


def like_own_rows(columns: Columns, dataset: Dataset, names: Sequence[str]) -> str:
    """The rows that have the values of a sealed one. The engine is sent only their hashes."""
    project, orders = columns.project, (names, names[::-1])
    first, second = (own_lots(project, dataset, order) for order in orders)
    keys = np.unique((first * _SECOND_LOT + second)[sealed_in_frame(project, dataset)])
    key = f"{_lot(columns, orders[0])} * {_SECOND_LOT} + {_lot(columns, orders[1])}"
    return _among(columns.query.named(key), keys.tolist())


def _lot(columns: Columns, names: Sequence[str]) -> str:
    return lots.lot(columns.query, map(columns.value, names), LOT_SEED)


def _among(subject: str, numbers: Iterable[int]) -> str:
    return f"{subject} IN ({', '.join(map(str, numbers))})"


def _days(date: str) -> int:
    return int(np.datetime64(date, "D").astype(np.int64))
