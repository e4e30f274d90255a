"""Leaving out the new rows that a project's exclusions would, before they are compared with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.bins import Bins
from scoredesk.core.errors import listed
from scoredesk.core.exclusion import Exclusion
from scoredesk.data.exclusions import columns_read
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.tables.cells import counted
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import ColumnType, Project, Variable

# No formula can name this, so it is none of the project's columns.
_FLAG = "\0excluded {}"
# Such as `months_on_book < 12`, which leaves of recent rows under this much of its usual share.
_FAR_FEWER = 0.5

Read = Callable[[SchemaReader], pd.DataFrame]


class NewPopulation:
    """For rows with the columns `names`, which are read as the project's own were.

    An exclusion of a period or of an outcome only bounded the development data, and would take
    out every recent applicant. So those are not applied, nor is any that acts like them.
    """

    def __init__(self, project: Project, names: Sequence[str], options: ReadOptions) -> None:
        self.left_out = 0
        self._applied: dict[str, Exclusion] = {}
        self._sweeping: list[str] = []
        self._bounds: list[str] = []
        self._lacking: list[str] = []
        flags = {}
        for at, exclusion in enumerate(project.exclusions):
            read = set(columns_read(project, exclusion))
            if read == {project.time} or read.intersection(sampling_of(project).outcome_columns):
                self._bounds.append(exclusion.name)
            elif not read.issubset(names):
                self._lacking.append(exclusion.name)
            else:
                flags[_FLAG.format(at)] = Variable(ColumnType.NUMBER, formula=exclusion.condition)
                self._applied[_FLAG.format(at)] = exclusion
        flagged = replace(project.with_variables(flags), model=None)
        bins = dict.fromkeys(flags, Bins())
        self._reader = SchemaReader(flagged, options, bins=bins) if flags else None

    @property
    def may_exclude(self) -> bool:
        return bool(self._applied)

    @property
    def applied(self) -> tuple[Exclusion, ...]:
        return tuple(self._applied.values())

    def survey(self, batches: Iterable[Read], usual: Mapping[str, float]) -> None:
        assert self._reader is not None
        met = pd.concat([read(self._reader) == 1 for read in batches] or [pd.DataFrame()])
        if len(met):
            self.drop_sweeping(met[list(self._applied)].mean().tolist(), usual)

    def drop_sweeping(self, shares: Sequence[float], usual: Mapping[str, float]) -> None:
        """Drop each exclusion that leaves far fewer of all the new rows than it did in development.

        `shares` of them meet each that is `applied`, and `usual` met each condition then.
        """
        for (flag, exclusion), share in zip(list(self._applied.items()), shares, strict=True):
            then = usual.get(exclusion.condition, 0.0)
            if 1 - share < _FAR_FEWER * (1 - then):
                del self._applied[flag]
                self._sweeping.append(
                    f"Not applied: {exclusion.name!r}, which would leave out {share:.0%} of the "
                    f"new rows, against {then:.0%} in development."
                )

    def kept(self, read: Read, rows: int) -> Bools:
        """Of so many `rows`, whose cells `read` hands to a reader."""
        if self._reader is None:
            return np.ones(rows, np.bool_)
        excluded = (read(self._reader)[list(self._applied)] == 1).any(axis=1).to_numpy()
        self.left_out += int(excluded.sum())
        return np.logical_not(excluded)

    def notes(self) -> tuple[str, ...]:
        """Once all the rows are read. Raises if a column could not be."""
        said = []
        if self._reader is not None:
            self._reader.check()
        if self.left_out:
            said.append(f"The project's exclusions leave out {counted(self.left_out, 'new row')}.")
        if self._bounds:
            said.append(f"Not applied, being of a period or an outcome: {listed(self._bounds)}.")
        if self._lacking:
            said.append(f"Not applied, for want of their columns: {listed(self._lacking)}.")
        return (*said, *self._sweeping)
