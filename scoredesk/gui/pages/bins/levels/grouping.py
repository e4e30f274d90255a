"""The state of the Categories tab, apart from its widgets: what is chosen, and where it may go."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from scoredesk.binning.evidence.levels import Levels, Measure, Move, Price
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.classes import OrderedClasses
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.levels.figures import Figures
from scoredesk.sdk import Style

# A destination is a bin's number, or this.
NEW_BIN = -1
_MOST_NAMED = 3


class Grouping(QObject):
    """It holds the committed bins, so that nothing shifts under the pointer during a preview.

    Levels go by their numbers in `Levels`. `aim` is the destination whose move is previewed.
    """

    # Other bins or figures; and only another choice.
    regrouped, changed = Signal(), Signal()
    # Only another aim: with the last one and this one, whose rows alone need repainting.
    aimed = Signal(tuple)

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.editor = editor
        self.binning: Binning | None = None
        self.figures: Figures | None = None
        self.members: list[list[int]] = []
        self.homes: list[int] = []
        self.bin_values: list[float] = []
        self.chosen: list[int] = []
        self.aim: int | None = None
        self._of_class: str | None = None
        self._move: Move | None = None
        self._prices: dict[int, Price | ScoreDeskError | None] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return self.figures.levels.names if self.figures else ()

    @property
    def destinations(self) -> list[int]:
        return [*(at for at, held in enumerate(self.members) if held), NEW_BIN]

    def follow(self) -> None:
        binning, totals = self.editor.committed, self.editor.totals
        if binning is None or totals is None or binning.bins.numeric:
            self.binning, self.figures, self.members, self.chosen = None, None, [], []
            self.aim = self._move = None
            self.regrouped.emit()
            return
        levels = self.figures.levels if self.figures else None
        if levels is None or levels.totals is not totals or not levels.are_those_of(binning.bins):
            self.chosen = []
            self._measure(Levels.of(binning.bins, totals))
        elif binning is self.binning:
            return
        self.binning = binning
        self._regroup()

    def measure_class(self, name: str | None) -> None:
        """Draw the share of this class or, with None, the mean notch."""
        self._of_class = name
        if self.figures is not None:
            self.aim_at(None)
            self._measure(self.figures.levels)
            self._regroup()

    def choose(self, levels: Sequence[int]) -> None:
        if set(levels) != set(self.chosen):
            self.aim_at(None)
            self.chosen = list(levels)
            self._price_anew()
            self.changed.emit()

    def price(self, into: int) -> Price | ScoreDeskError | None:
        """Or why the chosen cannot go there; None if nothing would change."""
        if into not in self._prices:
            try:
                self._prices[into] = self._move.price(_bin(into)) if self._move else None
            except ScoreDeskError as error:
                self._prices[into] = error
        return self._prices[into]

    def aim_at(self, into: int | None, preview: bool = True) -> None:
        """Without a `preview`, the chart only marks the bin, since the pointer is over it."""
        if into == self.aim or (into is not None and self._move is None):
            return
        aims, self.aim = (self.aim, into), into
        editor, move = self.editor, self._move
        if move and into is not None and preview and isinstance(self.price(into), Price):
            editor.selection, editor.cut, editor.drop_target = frozenset(), None, None
            editor.preview(move.levels.moved(move.binning.bins, move.chosen, _bin(into)))
        else:
            editor.drop_preview()
            editor.aim_at(None if preview else into)
        self.aimed.emit(aims)

    def step_aim(self, step: int) -> None:
        """To the next destination that would change anything; past the ends, to none."""
        if not self.chosen:
            return
        places = self.destinations
        at = places.index(self.homes[self.chosen[0]] if self.aim is None else self.aim)
        ahead = places[at + 1 :] if step > 0 else places[:at][::-1]
        if self.aim is None and len({self.homes[level] for level in self.chosen}) > 1:
            ahead = places[::step]
        self.aim_at(next((to for to in ahead if isinstance(self.price(to), Price)), self.aim))

    def drop(self, into: int) -> None:
        self.aim_at(None)
        if (move := self._move) and self.price(into) is not None:
            self.editor.edit(
                "regroup", lambda bins: move.levels.moved(bins, move.chosen, _bin(into))
            )

    def title(self, into: int) -> str:
        if into == NEW_BIN or self.binning is None:
            return "A new bin"
        bins = self.binning.bins
        return bins.name(into) or (f"Bin {into + 1}" if into < bins.regular else "Kept apart")

    def price_text(self, into: int) -> str:
        price = self.price(into)
        return f"{price.gain:+z.4f}".replace("-", "−") if isinstance(price, Price) else ""

    @property
    def chosen_text(self) -> str:
        names = [self.names[level] for level in self.chosen[:_MOST_NAMED]]
        few = len(self.chosen) <= _MOST_NAMED and sum(map(len, names)) < 30
        return ", ".join(names) if few else f"{len(self.chosen):,} selected"

    @property
    def status(self) -> str:
        """The chosen levels together or, while they are aimed, what the move would do."""
        if self._move is None or self.figures is None:
            return ""
        if self.aim is None and len(self.chosen) == 1:
            return f"{self.figures.in_words(self.chosen[0])}."
        if self.aim is None:
            rows, value = (
                Style.COUNT.write(self._move.sums[0]),
                self.figures.of_sums(self._move.sums),
            )
            return f"{self.chosen_text}: {rows} rows, {value}."
        price, tally = self.price(self.aim), self._move.binning.tally
        if not isinstance(price, Price):
            return str(price or "They are here already.")
        name, small = (
            STRENGTH_NAMES[tally.kind],
            ", but a bin is too small" if price.makes_small else "",
        )
        change = f"{name} {tally.strength:z.4f} → {tally.strength + price.gain:z.4f}"
        return f"{self.title(self.aim)}: {change}{small}."

    def _measure(self, levels: Levels) -> None:
        classes, measure = self.editor.classes, Measure()
        if self._of_class in classes:
            measure = Measure(classes.index(self._of_class))
        elif levels.tally.kind is Kind.MULTICLASS and not isinstance(classes, OrderedClasses):
            measure = Measure(int(np.argmax(levels.tally.matrix[1:].sum(axis=1))))
        self.figures = Figures(levels, measure, classes)

    def _regroup(self) -> None:
        if self.figures is None or self.binning is None:
            return
        levels, bins = self.figures.levels, self.binning.bins
        self.members, self.homes = levels.members(bins), levels.homes(bins).tolist()
        self.bin_values = self.figures.measure.values(self.binning.tally).tolist()
        self.aim = None
        self._price_anew()
        self.regrouped.emit()

    def _price_anew(self) -> None:
        self._prices, self._move = {}, None
        if self.chosen and self.figures and self.binning:
            self._move = Move(self.figures.levels, self.binning, self.chosen)


def _bin(destination: int) -> int | None:
    return None if destination == NEW_BIN else destination
