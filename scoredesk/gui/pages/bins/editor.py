"""The editor's state, apart from its widgets: the variable, the selection, a drag's preview."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from PySide6.QtCore import QLocale, QObject, Signal

from scoredesk.binning.evidence.study import Study
from scoredesk.core import bin_edits
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.typed_cuts import read_cuts
from scoredesk.data.dataset import assignment_key
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins import cut_edits
from scoredesk.gui.plots.picture import offered_charts
from scoredesk.gui.plots.scale import Scale, Spacing, has_few_values, make_scale
from scoredesk.gui.session import Session
from scoredesk.jobs.edit_bins import set_bins
from scoredesk.project.ordering import cut_name, cuts_of
from scoredesk.project.settings import set_pins
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import BinChart, BinView


class Editor(QObject):
    """`binning` is what to show: the `committed` one, or a drag's preview. `totals` follows
    from the background, and until then nothing can be edited. `cut` is the selected cut's index.
    Numbers and ordered categories lie along an `axis`; unordered ones have none.

    While a cut inside a step of an engine's grid is counted, the earlier `totals` stay, so editing
    goes on, and there is no `study`.
    """

    # Anything at all, down to each step of a drag.
    changed = Signal()
    # Before and after a change that is more than a preview or a selection.
    settling, settled = Signal(), Signal()
    refused = Signal(str)
    focus_wanted = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.name: str | None = None
        self.binning: Binning | None = None
        self.committed: Binning | None = None
        self.view: BinView | None = None
        self.totals: CumulativeCounts | None = None
        self.axis: Scale | None = None
        self._spacings: dict[str | None, Spacing] = {}
        self._charted = 0
        self.selection: frozenset[int] = frozenset()
        self.cut: int | None = None
        self.drop_target: int | None = None
        self.study: Study | None = None
        self._counting = Computed[None](session.tasks, "totals", self._counted)

    @property
    def bins(self) -> Bins | None:
        """The bins, if they can be edited now."""
        return self.binning.bins if self.binning and self.totals else None

    @property
    def scale(self) -> Scale | None:
        """The axis, if it is one of numbers."""
        return self.axis if self.order is None else None

    @property
    def spacing(self) -> Spacing:
        """What the analyst chose for this variable."""
        return self._spacings.get(self.name, Spacing.AUTO)

    @property
    def charts(self) -> list[BinChart]:
        return offered_charts(self.view) if self.view else []

    @property
    def charted(self) -> int:
        """Which of the `charts` shows."""
        return min(self._charted, len(self.charts) - 1)

    @property
    def classes(self) -> tuple[str, ...]:
        assignment, model = self.session.assignment, self.session.project.model
        return assignment.outcome.classes if assignment else model.classes if model else ()

    @property
    def pins(self) -> tuple[float, ...]:
        """The pins that make a cut. One at a level that has left the order's bins, as a special
        code does, holds the cut before the next level."""
        variable = self.session.project.variables.get(self.name or "")
        pins, order, bins = variable.pins if variable and self.totals else (), self.order, self.bins
        if not pins or order is None or bins is None:
            return pins
        return cut_edits.pins_between_levels(bins, order, pins)

    @property
    def order(self) -> tuple[str, ...] | None:
        return self.totals.order if self.totals else None

    @property
    def cuts(self) -> tuple[float, ...]:
        """Those between intervals, or between the runs of an order."""
        return cuts_of(self.bins, self.order) if self.bins else ()

    def cut_name(self, cut: float) -> str:
        return cut_name(cut, self.order)

    def cut_is_pinned(self, index: int | None) -> bool:
        cuts = self.cuts if self.pins else ()
        return index is not None and index < len(cuts) and cuts[index] in self.pins

    def show_variable(self, name: str | None) -> None:
        if name != self.name:
            self.name, self.selection, self.cut = name, frozenset(), None
            self.refused.emit("")
        self.refresh()

    def refresh(self) -> None:
        session, name = self.session, self.name
        project, dataset = session.project, session.dataset
        shown = session.assignment or not session.has_data
        binning, totals, self.study = None, None, None
        if name and shown and (variable := project.variables[name]).binning:
            binning, totals = variable.current, dataset.last_totals(project, name)
            if binning is None and variable.binning.rough and totals:
                binning = variable.binning
            elif binning is None:
                totals = None
            elif dataset.cached_totals(project, name):
                self.study = Study(project, dataset, session.registry, name)
        self._count()
        follows_cuts = self.spacing is Spacing.BIN or (totals and has_few_values(totals))
        rescale = totals is not self.totals or (follows_cuts and binning is not self.committed)
        self.totals = totals
        if binning is None or (self.binning and _shape(binning) != _shape(self.binning)):
            self.selection, self.cut = frozenset(), None
        # A job that ends elsewhere must not disturb a drag here.
        if binning is None or binning is not self.committed:
            self.committed = binning
            self._describe(binning)
        if rescale:
            self._rescale()
        self.announce()

    def _count(self) -> None:
        """Seek the totals, if the variable has its bins and lacks only those."""
        project, dataset, name = self.session.project, self.session.dataset, self.name
        if self.study or not (name and self.session.assignment and project.variables[name].current):
            self._counting.drop()
            return

        def job(progress: Progress) -> None:
            dataset.totals(project, name, progress)

        self._counting.want((name, project.variables[name], assignment_key(project)), job)

    def _counted(self) -> None:
        self._counting.tell_problem()
        if not self._counting.problem:
            self._counting.drop()
            self.refresh()

    def announce(self) -> None:
        self.settling.emit()
        self.changed.emit()
        self.settled.emit()

    def drop_preview(self) -> None:
        self.drop_target = None
        self._show(self.committed)

    def preview(self, bins: Bins) -> None:
        """Show other bins, without touching the project."""
        if self.committed and self.binning and self.totals and bins != self.binning.bins:
            self._show(self.committed.edited(bins, self.totals))

    def set_spacing(self, spacing: Spacing) -> None:
        self._spacings[self.name] = spacing
        self._rescale()
        self.announce()

    def set_charted(self, index: int) -> None:
        self._charted = index
        self.announce()

    def select(self, chosen: Collection[int] = (), cut: int | None = None) -> None:
        if (frozenset(chosen), cut) != (self.selection, self.cut):
            self.selection, self.cut = frozenset(chosen), cut
            self.changed.emit()

    def aim_at(self, index: int | None) -> None:
        """Mark the bin that a dragged category or extra would land in."""
        if index != self.drop_target:
            self.drop_target = index
            self.changed.emit()

    def step_cut(self, step: int) -> None:
        if self.cuts:
            start = (-1 if step > 0 else 0) if self.cut is None else self.cut
            self.select(cut=(start + step) % len(self.cuts))

    def preview_cut(self, index: int, cut: float) -> None:
        if self.bins:
            self.preview(cut_edits.move_cut(self.bins, self.order, index, cut))

    def keep_preview(self) -> None:
        self.edit("move cut", lambda bins: bins)

    def snapped(self, index: int, place: float, slack: float) -> float | None:
        """Where a cut may go near a place, without reaching the cuts beside it."""
        low, high = cut_edits.bounds(self.cuts, index, index + 1)
        return self.axis.snap(place, slack, low, high) if self.axis else None

    def nudge(self, direction: int, stride: float, held: bool) -> None:
        """Move the selected cut by about `stride` places, or with 0 past just one value."""
        bins, index = self.bins, self.cut
        if bins is None or index is None or self.axis is None:
            return
        if (cut := cut_edits.nudged(self.axis, self.cuts, index, direction, stride)) is not None:
            moved = cut_edits.move_cut(bins, self.order, index, cut)
            self.edit("nudge cut", lambda _: moved, same_gesture=held)

    def add_cuts(self, cuts: Sequence[float], instead_of: int | None = None) -> None:
        """Add cuts, the first of them in place of the cut of an index if one is given."""

        def change(bins: Bins) -> Bins:
            if instead_of is not None:
                bins = cut_edits.move_cut(bins, self.order, instead_of, cuts[0])
            for cut in {*cuts} - {*cuts_of(bins, self.order)}:
                bins = cut_edits.add_cut(bins, self.order, cut)
            return bins

        self.edit("split bin" if instead_of is None else "type cut", change)
        if cuts[-1] in self.cuts:
            self.select(cut=self.cuts.index(cuts[-1]))

    def type_cuts(self, text: str, index: int | None = None) -> bool:
        """Add the typed cuts or, given an index, move that cut; typing nothing removes it."""
        if self.totals is None:
            return False
        if index is not None:  # in one cut, spaces part thousands
            text = re.sub(r"(?<![,;\s])\s+", "", text)
        try:
            cuts = read_cuts(text, self.totals.values, QLocale().decimalPoint() == ",")
        except ScoreDeskError as error:
            self.refused.emit(str(error))
            return False
        if cuts:
            self.add_cuts(cuts, index)
        elif index is not None:
            self.edit("delete cut", lambda bins: bin_edits.remove_cut(bins, index))
        return True

    def split_selected(self) -> None:
        """Cut the selected interval at its median, or halve the selected group."""
        bins, axis = self.bins, self.axis
        if bins is None or len(self.selection) != 1:
            return
        (index,) = self.selection
        if index >= bins.regular:
            self.take_out()
        elif bins.groups is not None and axis is None:
            group = bins.groups[index]
            if len(group) == 1:
                self.refused.emit("This group holds only one category.")
            else:
                self.move_levels(group[len(group) // 2 :], None)
        elif axis is not None:
            self.split_at(index, cut_edits.median_place(axis, self.cuts, index), 0.25)

    def split_at(self, index: int, place: float, slack: float) -> None:
        low, high = cut_edits.bounds(self.cuts, index, index)
        cut = self.axis.snap(place, slack, low, high) if self.axis else None
        if cut is None or math.isinf(cut):
            self.refused.emit("This bin holds only one value, so it cannot be split.")
        else:
            self.add_cuts([cut])

    def merge_selected(self) -> None:
        chosen = self.selection
        if self.edit("merge bins", lambda bins: bin_edits.merge(bins, chosen)):
            self.select([min(chosen)])

    def delete_cut(self) -> None:
        index = self.cut
        if index is not None:
            self.edit("delete cut", lambda bins: bin_edits.merge(bins, [index, index + 1]))

    def toggle_pin(self) -> None:
        """Pin the selected cut, so that every re-binning keeps it, or let it go again."""
        if self.name is not None and self.cuts and self.cut is not None:
            label = "unpin cut" if self.cut_is_pinned(self.cut) else "pin cut"
            pins = {*self.pins} ^ {self.cuts[self.cut]}
            self.refused.emit("")
            self.session.commit(label, set_pins(self.session.project, self.name, pins), self.name)

    def unpin_all(self) -> None:
        if self.name is not None:
            self.refused.emit("")
            self.session.commit(
                "unpin all", set_pins(self.session.project, self.name, ()), self.name
            )

    def may_lose(self, cuts: Iterable[float]) -> bool:
        """False, with the reason said, if one of these cuts is pinned."""
        pinned = {*cuts} & {*self.pins}
        if pinned:
            name = self.cut_name(min(pinned))
            self.refused.emit(f"The cut at {name} is pinned. Unpin it first (P).")
        return not pinned

    @property
    def guests(self) -> list[int]:
        """The extras in the selected bins that share their bin with something else."""
        bins = self.bins
        if bins is None:
            return []
        shared = [i for i in self.selection if i < bins.regular or len(bins.extras_in(i)) > 1]
        return [extra for index in shared for extra in bins.extras_in(index)]

    def take_out(self) -> None:
        self.place(self.guests, None)

    def place(self, extras: Collection[int], into: int | None) -> None:
        label = "take out" if into is None else "merge bins"
        self.edit(label, lambda bins: bin_edits.place(bins, extras, into))

    def move_levels(self, levels: Sequence[str], into: int | None) -> None:
        self.edit("regroup", lambda bins: bin_edits.move_levels(bins, levels, into))

    def edit(self, label: str, change: Callable[[Bins], Bins], same_gesture: bool = False) -> bool:
        """Commit changed bins as one undoable step, or say why not."""
        project, name, bins = self.session.project, self.name, self.bins
        if name is None or bins is None or self.totals is None:
            return False
        try:
            bins = change(bins)
        except ScoreDeskError as error:
            self.refused.emit(str(error))
            return False
        if not self.may_lose({*self.cuts} - {*cuts_of(bins, self.order)}):
            return False
        self.refused.emit("")
        edited = set_bins(project, name, bins, self.totals)
        if edited is project:
            self.drop_preview()
            return False
        self.session.commit(label, edited, name, same_gesture)
        return True

    def _rescale(self) -> None:
        """By the committed cuts, so that the axis holds still during a drag."""
        totals, self.axis = self.totals, None
        if totals and self.committed and not totals.unordered:
            self.axis = make_scale(totals, self.spacing, cuts_of(self.committed.bins, totals.order))

    def _show(self, binning: Binning | None) -> None:
        self._describe(binning)
        self.changed.emit()

    def _describe(self, binning: Binning | None) -> None:
        self.binning, self.view = binning, None
        if binning is not None:
            evaluator = self.session.registry.evaluator_for(binning.tally.kind)
            self.view = evaluator.describe_bins(binning.tally, self.classes)


def _shape(binning: Binning) -> tuple[int, int]:
    return binning.bins.size, binning.bins.regular
