"""A binned variable as the Python API and the command line present it."""

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values
from scoredesk.plugin_host.registry import installed
from scoredesk.sdk import BinView, Style

if TYPE_CHECKING:
    from scoredesk.api.bin_plot import BinPlot


@dataclass(frozen=True, repr=False)
class BinnedVariable:
    """One variable's bins and their statistics on the rows that they were learnt from."""

    name: str
    binning: Binning
    classes: tuple[str, ...] = ()

    @property
    def cuts(self) -> list[float] | None:
        """The cuts between intervals [a, b); None for categories."""
        bins = self.binning.bins
        return list(bins.cuts) if bins.numeric else None

    @property
    def groups(self) -> list[list[str]] | None:
        """The categories in each group; None for numbers."""
        groups = self.binning.bins.groups
        return None if groups is None else [list(group) for group in groups]

    @property
    def contents(self) -> list[str]:
        """What each bin holds, by bin number: whatever its name, and with intervals as [a, b)."""
        bins = self.binning.bins
        return [bins.contents(index, exact=True) for index in range(bins.size)]

    @property
    def iv(self) -> float:
        """The information value, missing and special bins included."""
        self._need_binary("IV")
        return self.strength

    @property
    def strength(self) -> float:
        """IV; for several classes, mutual information; for a continuous target, R²."""
        return self.binning.tally.strength

    @property
    def proof(self) -> str:
        """How good the bins are known to be, such as `proven optimal`; empty for no claim."""
        return self.binning.proof

    @property
    def notices(self) -> list[str]:
        return list(self.binning.notices)

    @property
    def view(self) -> BinView:
        tally = self.binning.tally
        return installed().evaluator_for(tally.kind).describe_bins(tally, self.classes)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each interval or group, and for each missing or special bin that has rows.

        For a binary target: bin, count, events, non_events, event_rate, woe, iv. With weights,
        the counts are weighted, and `rows` is added. So is `woe_used`, if it differs from the
        observed WoE, and `holds`, if a bin has a name. A bin without rows is listed if it is named
        or its WoE is set. The index is the bin number that `assign` returns.
        """
        columns = {column.key: column.values for column in self.view.columns}
        bins, tally = self.binning.bins, self.binning.tally
        holds = {"holds": list(map(bins.contents, range(bins.size)))} if bins.names else {}
        table = pd.DataFrame({"bin": bins.labels, **holds, "count": tally.count, **columns})
        counts = [column.key for column in self.view.columns if column.style is Style.COUNT]
        if tally.rows is None:
            whole = ["count", *counts]
        else:  # weighted counts stay floats
            whole = [key for key in counts if np.array_equal(columns[key], tally.row_counts[0])]
        return table.astype(dict.fromkeys(whole, int)).iloc[self.binning.listed]

    def plot(self, chart: str | None = None) -> "BinPlot":
        """The bins as a picture, which shows itself in a notebook and has `save(path)`.

        Bars give each bin's share of the rows. Over them goes the WoE or, with
        `chart="Event rate"`, that rate. A continuous target has its mean, and several classes
        have their shares.
        """
        from scoredesk.api.bin_plot import plot_bins  # only here are the reports' modules needed

        return plot_bins(self.name, self.binning, self.view, chart)

    def assign(self, x: Any) -> Ints:
        """The bin number of each value of an array, list or Series."""
        bins = self.binning.bins
        return bins.assign(as_values(x, numeric=bins.numeric, words=True))

    def woe(self, x: Any) -> Floats:
        """The WoE used for each value. By default it is 0 in a bin that had no rows."""
        self._need_binary("WoE")
        return self.binning.tally.encoding[self.assign(x)]

    def unseen(self, x: Any) -> int:
        """How many values fall into a bin that had no rows."""
        return int((self.binning.tally.count[self.assign(x)] == 0).sum())

    def _need_binary(self, what: str) -> None:
        if self.binning.tally.kind is not Kind.BINARY:
            raise ScoreDeskError(f"{what} needs a binary target: see `strength` and `table`.")

    def _repr_html_(self) -> str:
        figures = (f"{metric.title} {metric.text}" for metric in self.view.metrics)
        caption = html.escape(" · ".join(filter(None, [self.name, *figures, self.proof])))
        table = self.table.to_html(index=False, border=0, float_format="{:z,.4f}".format)
        return f"<p><b>{caption}</b></p>\n{table}"

    def __repr__(self) -> str:
        return f"{self.name}\n{self.table.to_string(index=False)}".lstrip()
