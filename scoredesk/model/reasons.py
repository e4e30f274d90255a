"""A card's reasons for a score, in the analyst's codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.reasons import Coded, ReasonCodes
from scoredesk.model.card import Scorecard, Scores


@dataclass(frozen=True)
class CardReasons:
    """Variables and bins that share a code are one reason, and their losses add up, as in PMML."""

    card: Scorecard
    given: ReasonCodes

    @cached_property
    def by_bin(self) -> list[list[str]]:
        """For each variable, the code of each of its bins."""
        own = {(one.variable, one.bin): one.code for one in self.given.coded}
        found = []
        for one in self.card.characteristics:
            usual = own.get((one.name, ""), one.name)
            bins = (one.bins.contents(at) for at in range(one.bins.size))
            found.append([own.get((one.name, contents), usual) for contents in bins])
        return found

    @cached_property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(code for line in self.by_bin for code in line))

    @cached_property
    def wordings(self) -> Mapping[str, str]:
        """Empty unless some code has one. A code that has none is then its own wording."""
        wordings = self.given.wordings
        if wordings.keys().isdisjoint(self.codes):
            return {}
        return {code: wordings.get(code, code) for code in self.codes}

    @cached_property
    def lost(self) -> list[Floats]:
        """For each variable, the points that each bin loses. A gain, or no score, loses none."""
        scaling = self.card.scaling
        gaps = (one.best - np.array(one.points) for one in self.card.characteristics)
        return [np.fmax(scaling.sign * gap.round(scaling.decimals), 0) for gap in gaps]

    @property
    def lapsed(self) -> list[Coded]:
        """The codes of bins that a variable on the card does not have."""
        bins = {one.name: one.bins for one in self.card.characteristics}
        return [
            one
            for one in self.given.coded
            if one.bin and one.variable in bins
            if one.bin not in map(bins[one.variable].contents, range(bins[one.variable].size))
        ]

    @property
    def notices(self) -> list[str]:
        return [
            f"{one.variable!r} has no bin {one.bin}, so its reason code {one.code!r} is not given."
            for one in self.lapsed
        ]

    def ranked(self, scores: Scores, most: int) -> Ints:
        """Shape (rows, most), worst first, as positions in `codes`; -1 fills the places left."""
        if not self.given.coded:
            return scores.reasons(most)
        places = {code: at for at, code in enumerate(self.codes)}
        tables = [np.array([places[code] for code in line]) for line in self.by_bin]
        codes = np.array([own.take(bins) for own, bins in zip(tables, scores.bins, strict=True)])
        lost = np.array([own.take(bins) for own, bins in zip(self.lost, scores.bins, strict=True)])
        # A code's whole loss goes to the first variable that lost under it.
        for first, later in combinations(range(len(tables)), 2):
            if not set(self.by_bin[first]).isdisjoint(self.by_bin[later]):
                shared = (codes[first] == codes[later]) & (lost[first] > 0)
                lost[first, shared] += lost[later, shared]
                lost[later, shared] = 0
        worst = scores.worst_first(lost.T.round(self.card.scaling.decimals), most)
        return np.where(worst < 0, -1, np.take_along_axis(codes.T, worst, axis=1))

    def names(self, most: int) -> list[str]:
        """The columns of a scored file: each reason's code, and then any wording."""
        ends = ("", "_text") if self.wordings else ("",)
        places = range(1, min(most, len(self.by_bin)) + 1)
        return [f"reason_{place}{end}" for place in places for end in ends]

    def columns(self, scores: Scores, most: int) -> dict[str, "pd.Categorical[str]"]:
        columns = []
        # Two codes may have one wording.
        worded, wordings = pd.factorize(pd.Index(list(self.wordings.values()), dtype="str"))
        for places in self.ranked(scores, min(most, len(self.by_bin))).T:
            columns.append(pd.Categorical.from_codes(places, pd.Index(self.codes)))
            if self.wordings:
                columns.append(pd.Categorical.from_codes(np.append(worded, -1)[places], wordings))
        return dict(zip(self.names(most), columns, strict=True))
