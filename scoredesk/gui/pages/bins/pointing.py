"""What the place under the pointer is worth: the curve over a cut's positions, and a line on it."""

from dataclasses import replace

import numpy as np

from scoredesk.binning.evidence.certainty import Wander, wandering
from scoredesk.binning.evidence.price import cost_of_removing, gain_curve
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence
from scoredesk.gui.plots.overlay import Curve

# About one to a pixel: a million positions would draw the same line.
_POINTS = 700


class Pointing:
    def __init__(self, editor: Editor, evidence: Evidence) -> None:
        self._editor, self._evidence = editor, evidence
        self._made_for: object = None
        self._curve: Curve | None = None
        self._wandering: tuple[object, object, list[Wander]] = None, None, []

    def at_cut(self, index: int, dragging: bool) -> tuple[Curve | None, str]:
        editor = self._editor
        binning, totals, committed = editor.binning, editor.totals, editor.committed
        if binning is None or totals is None or committed is None:
            return None, ""
        name, strength = STRENGTH_NAMES[totals.kind], binning.tally.strength
        cost = cost_of_removing(binning, totals, index)
        share = f" ({cost / strength:z.0%})" if strength > 1e-12 else ""
        if totals.unordered:
            return None, f"Merging these two groups costs {cost:z.4f} of {name}{share}"
        cut, curve, write = editor.cuts[index], self._curve_of(index), editor.cut_name
        text = f"Removing the cut at {write(cut)} costs {cost:z.4f} of {name}{share}"
        if dragging:
            text = (
                f"{name} {strength:z.4f}: {strength - committed.tally.strength:+z.4f} by this move"
            )
        elif runs := self._evidence.bootstrap.value:
            if self._wandering[:2] != (binning, runs):
                self._wandering = binning, runs, wandering(binning, totals, runs)
            found = self._wandering[2][index]
            text = f"{found.found:.0%} of resamples cut near {write(cut)}"
            if found.low < found.high:
                text += f", mostly from {write(found.low)} to {write(found.high)}"
        if curve is None or editor.axis is None:
            return None, text
        return replace(curve, dot=(editor.axis.place(cut), strength)), text

    def at_place(self, place: float) -> tuple[Curve | None, str]:
        """For the cut that a double click would make."""
        binning, curve = self._editor.binning, self._curve_of(None)
        if binning is None or curve is None:
            return None, ""
        near = int(np.abs(curve.places - place).argmin())
        gain = curve.strength[near] - binning.tally.strength
        text = f"A cut here adds {gain:z.4f} to the {STRENGTH_NAMES[binning.tally.kind]}"
        text += "" if curve.within_limits[near] else ", but leaves a small bin"
        dot = curve.places[near], curve.strength[near]
        return replace(
            curve, dot=dot, drawn=slice(*curve.bins.searchsorted(curve.bins[near] + np.arange(2)))
        ), text

    def _curve_of(self, cut: int | None) -> Curve | None:
        """The same at every step of a drag, since the other cuts stay."""
        editor = self._editor
        binning, scale = editor.committed, editor.axis
        if binning is None or scale is None:
            return None
        if (binning, scale, cut) != self._made_for:
            self._made_for, self._curve = (binning, scale, cut), None
            totals, among = scale.totals, None
            if len(totals.values) > _POINTS:
                among = np.unique(scale.positions_at(np.linspace(0, scale.bars, _POINTS)))
            found = gain_curve(binning, totals, cut, among)
            if len(found.positions):
                places = scale.places(totals.values[found.positions])
                self._curve = Curve(places, found.strength, found.within_limits, found.bins)
        return self._curve
