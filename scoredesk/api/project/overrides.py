"""Bins' names, their WoE set by hand, and the project's fallbacks."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import bin_number, several
from scoredesk.api.project.bins import BinEdits
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.overrides import Override, SetTo
from scoredesk.jobs import overrides


class Overrides(BinEdits):
    """A bin is given by its number, its name, its label, or `"(missing)"` or `"(unseen)"`."""

    @property
    def overrides(self) -> pd.DataFrame:
        """The bins that are set by hand: variable, bin, set_to, estimated, used, reason."""
        rows = [
            (
                name,
                binning.bins.label(one.bin),
                one.in_words(binning.bins),
                binning.estimated.encoding[one.bin],
                binning.tally.encoding[one.bin],
                one.reason,
            )
            for name, variable in self._binned.variables.items()
            if (binning := variable.current)
            for one in binning.overrides
        ]
        columns = ["variable", "bin", "set_to", "estimated", "used", "reason"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def fallbacks(self) -> dict[str, str]:
        """Where `thin`, `blank` and `unseen` values go: see `set_fallbacks`."""
        return {name: str(choice) for name, choice in vars(self.project.fallbacks).items()}

    def name_bin(self, name: str, bin: int | str, text: str | None, *, reason: str = "") -> Self:
        """Give a bin a name or, with None, take it away. The model stays up to date.

        Examples
        --------
        >>> project = project.name_bin("age", 0, "Young")  # doctest: +SKIP
        """
        if not isinstance(text, str | None):
            raise ScoreDeskError(f"A bin's name must be text, not {text!r}.")
        index = bin_number(self[name].binning.bins, bin)
        project = overrides.name_bin(self._binned, name, index, text or "")
        return self._edited("name bin", project, reason, name)

    def override(
        self,
        name: str,
        bins: Any,
        to: float | str | None = None,
        *,
        like: int | str | None = None,
        reason: str = "",
    ) -> Self:
        """Set the WoE or, for an amount, the mean that the model takes from one bin or several.

        Parameters
        ----------
        bins : bin, or list of bins
        to : float, "neutral" or "worst", optional
            Neutral is a WoE of 0, or the overall mean. The worst is the lowest WoE, or the
            highest mean, and follows when the bins are counted again.
        like : bin, optional
            In place of `to`: take that bin's, and follow it.

        Examples
        --------
        >>> project.override("age", "(missing)", "worst", reason="Policy")  # doctest: +SKIP
        """
        known = self[name].binning.bins
        if (to is None) == (like is None):
            raise ScoreDeskError("Give either `to` (a number, 'neutral' or 'worst') or `like`.")
        if like is not None:
            wanted = Override(0, SetTo.BIN, like=bin_number(known, like))
        elif isinstance(to, Real) and not isinstance(to, bool):
            wanted = Override(0, SetTo.NUMBER, float(to))
        elif isinstance(to, str) and to in (SetTo.NEUTRAL, SetTo.WORST):
            wanted = Override(0, SetTo(to))
        else:
            raise ScoreDeskError(
                f"`to` must be a number, 'neutral' or 'worst', not {to!r}. For another bin's, "
                "use `like`."
            )
        each = [replace(wanted, bin=bin_number(known, one), reason=reason) for one in several(bins)]
        project = overrides.set_overrides(self._binned, name, each)
        return self._edited("override", project, reason, name)

    def clear_overrides(self, name: str, bins: Any = None, *, reason: str = "") -> Self:
        """Return some of a variable's bins, or by default all, to what their rows say."""
        known = self[name].binning.bins
        given = range(known.size) if bins is None else several(bins)
        chosen = [bin_number(known, one) for one in given]
        project = overrides.clear_overrides(self._binned, name, chosen)
        return self._edited("clear override", project, reason, name)

    def set_fallbacks(
        self,
        every: str | None = None,
        *,
        thin: str | None = None,
        blank: str | None = None,
        unseen: str | None = None,
        reason: str = "",
    ) -> Self:
        """Say where thin, blank and unseen values go, in every variable.

        Each is "own" (their own bin, the default), "neutral", "nearest" (in rate) or "worst".
        What is not given stays as it is. An override or a merge by hand comes first.

        Parameters
        ----------
        every : str, optional
            For whichever of the three is not given.
        thin : str, optional
            Blanks and special codes under the min bin size.
        blank : str, optional
            Blanks, however many there are.
        unseen : str, optional
            New categories, and any other bin without training rows.

        Examples
        --------
        >>> project = project.set_fallbacks(thin="nearest", unseen="worst")  # doctest: +SKIP
        """
        given = {"thin": thin, "blank": blank, "unseen": unseen}
        typed = {which: every if own is None else own for which, own in given.items()}
        project = overrides.change_fallbacks(self._binned, typed)
        return self._edited("set fallbacks", project, reason)
