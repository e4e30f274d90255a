"""From the editor's state and evidence to the picture on its chart, and a tooltip's words."""

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.plots.fine_levels import FineLevels, fine_levels
from scoredesk.gui.plots.picture import Picture, level_range, offered_charts
from scoredesk.gui.plots.strip import Strip, lay_out
from scoredesk.gui.widgets.layout import with_infinity
from scoredesk.sdk import BinChart, BinView, Style


class Picturing:
    def __init__(self, editor: Editor, evidence: Evidence) -> None:
        self._editor, self._evidence = editor, evidence
        self._fine: tuple[object, FineLevels | None] = None, None

    def picture(self, steady_with: Picture | None) -> Picture | None:
        """Given the last picture of a drag, the range only grows, so that the eye can follow."""
        editor = self._editor
        binning, totals = editor.binning, editor.totals
        if binning is None or totals is None or editor.view is None:
            return None
        strip = lay_out(binning, totals, editor.axis, editor.spacing)
        chart, overlay = editor.charts[editor.charted], self._evidence.overlay(editor.charted)
        fine = self._fine_levels(strip, totals)
        if (
            fine is not None
            and len(fine.levels) == binning.bins.regular
            and not binning.bins.numeric
        ):
            fine = None  # each class is a bin, and the dots would only repeat the lines
        low, high = level_range(chart, binning, overlay, fine)
        if steady_with is not None:
            low, high = min(low, steady_with.low), max(high, steady_with.high)
        names = [editor.cut_name(cut) for cut in editor.cuts]
        chosen = editor.selection, editor.cut, editor.drop_target
        return Picture(binning, strip, editor.axis, chart, fine, low, high, names, *chosen, overlay)

    def _fine_levels(self, strip: Strip, totals: CumulativeCounts) -> FineLevels | None:
        """The same at every step of a drag."""
        editor, axis = self._editor, self._editor.axis
        evaluator = editor.session.registry.evaluator_for(totals.kind)

        def chart_of(tally: BinStats) -> BinChart:
            return offered_charts(evaluator.describe_bins(tally, editor.classes))[editor.charted]

        inputs = totals, axis or strip, evaluator, editor.charted
        if inputs != self._fine[0]:
            pooled = axis is not None and axis.edges is not None
            self._fine = inputs, fine_levels(strip, totals, chart_of, pooled)
        return self._fine[1]


def describe_place(picture: Picture, view: BinView, index: int, place: float) -> str:
    """The figures of the bin of this index, and of the bar at a place in it."""
    binning, count = picture.binning, Style.COUNT.write
    lines = [
        with_infinity(binning.bins.full_label(index))[:200],
        f"Count: {count(binning.tally.count[index])}",
    ]
    lines += [f"{c.title}: {c.style.write(c.values[index])}" for c in view.columns[:12]]
    bar = picture.strip.bar_at(place)
    if bar is not None and bar.sums[0]:
        lines += ["", f"This bar: {bar.name}", f"Count: {count(bar.sums[0])}"]
    if picture.fine is not None and (level := picture.fine.level_at(place)) is not None:
        line = picture.chart.lines[0]
        lines.append(f"{line.title} of its fine class: {line.style.write(level)}")
    return "\n".join(lines)
