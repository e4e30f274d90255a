"""The Bins page's edits, and the bins as they stand."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import (
    Location,
    bin_number,
    column_names,
    level_names,
    method_with,
    several,
    warn_of,
)
from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.api.project.base import ProjectBase, sole, warn_of_failures
from scoredesk.binning.pins import as_pins
from scoredesk.core import bin_edits
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.codes import as_codes, code_name, codes_for
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind
from scoredesk.jobs import edit_bins
from scoredesk.jobs.bin import adopt_rebinned, hold_to_limits, rebin
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.change_log import with_note
from scoredesk.project.log_entry import Change
from scoredesk.project.state import Role


class BinEdits(ProjectBase):
    """A bin's *number* is its index in `project.bins[name].table`. A cut of an ordered category
    is given as the level that starts a bin.
    """

    @property
    def bins(self) -> dict[str, BinnedVariable]:
        """Column name -> its bins, counted on the training rows; the strongest first."""
        project = self._binned
        if project.target is None:
            return {}
        return {
            name: self._presented(name, binning)
            for name in project.ranked(project.predictors)
            if (binning := project.variables[name].current)
        }

    def __contains__(self, name: object) -> bool:
        return name in self.bins

    def __getitem__(self, name: str) -> BinnedVariable:
        self._check_column(name)
        variable = self._binned.variables[name]
        if variable.role is not Role.PREDICTOR:
            raise ScoreDeskError(f"{name!r} is not a predictor: its role is {variable.role}.")
        if variable.current is None:
            raise ScoreDeskError(f"{name!r} has no bins. {variable.failure}".strip())
        return self._presented(name, variable.current)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each variable, the strongest first: bins, strength, hand_edited, included
        and reviewed.
        """
        target, variables = self.project.target, self.project.variables
        strength = STRENGTH_NAMES[target.kind].lower().replace(" ", "_") if target else "strength"
        rows = {
            name: (
                len(one.binning.occupied),
                one.strength,
                one.binning.hand_work,
                variables[name].included,
                variables[name].reviewed,
            )
            for name, one in self.bins.items()
        }
        columns = ["bins", strength, "hand_edited", "included", "reviewed"]
        return pd.DataFrame(list(rows.values()), list(rows), columns)

    @property
    def changes(self) -> pd.DataFrame:
        """The change log: time, variable, action, before, after, strength, reason."""
        columns = [field.name for field in fields(Change)]
        return pd.DataFrame(map(asdict, self.project.changes), columns=columns)

    def set_cuts(self, name: str, cuts: Iterable[float | str], *, reason: str = "") -> Self:
        """Cut a variable exactly here, whatever its limits, into intervals [a, b).

        Examples
        --------
        >>> project.set_cuts("age", [25, 40], reason="Tariff").bins["age"].cuts  # doctest: +SKIP
        [25.0, 40.0]
        """
        study = self._study(name)
        if study.totals.unordered:
            raise ScoreDeskError(f"{name!r} holds categories: use `set_groups` or `set_order`.")
        project = edit_bins.set_cuts(study, as_pins(cuts, study.order))
        return self._edited("set cuts", project, reason, name)

    def set_groups(self, name: str, groups: Iterable[Iterable[Any]], *, reason: str = "") -> Self:
        """Group a variable's categories. Those that you leave out stay together as they were.

        Examples
        --------
        >>> project = project.set_groups("home", [["own"], ["rent", "other"]])  # doctest: +SKIP
        """
        typed = [level_names(group) for group in several(groups)]
        return self._edited("regroup", edit_bins.set_groups(self._study(name), typed), reason, name)

    def merge_bins(self, name: str, numbers: Iterable[int], *, reason: str = "") -> Self:
        """Make one bin of several, given by their numbers. Intervals must be neighbours."""
        bins = self[name].binning.bins
        chosen = [bin_number(bins, number) for number in several(numbers)]
        return self._with_bins("merge bins", name, bin_edits.merge(bins, chosen), reason)

    def merge_blanks(self, name: str, into: int | None, *, reason: str = "") -> Self:
        """Put the blanks into the bin of this number or, with None, back into their own."""
        return self._placed(name, [len(self[name].binning.bins.special)], into, reason)

    def merge_codes(self, name: str, codes: Any, into: int | None, *, reason: str = "") -> Self:
        """As `merge_blanks`, for one special code or a list of them."""
        bins = self[name].binning.bins
        wanted = codes_for(as_codes(codes), numeric=bins.numeric)
        for code in wanted:
            if code not in bins.special:
                raise not_found("special code", code_name(code), map(code_name, bins.special))
        return self._placed(name, [bins.special.index(code) for code in wanted], into, reason)

    def merge_unseen(self, name: str, into: int | None, *, reason: str = "") -> Self:
        """As `merge_blanks`, for the categories that no training row has."""
        bins = self[name].binning.bins
        if bins.numeric:
            raise ScoreDeskError(f"{name!r} holds numbers, and every number has its interval.")
        return self._placed(name, [len(bins.homes) - 1], into, reason)

    def rebin(
        self,
        names: str | Iterable[str] | None = None,
        *,
        replace_hand_edits: bool | None = None,
        reason: str = "",
        **method: Any,
    ) -> Self:
        """Bin again, around any pins, with another binner or other limits.

        Parameters
        ----------
        names : str or list of str, optional
            These variables keep the method as their own. By default it becomes that of the
            project and of every variable.
        replace_hand_edits : bool, optional
            By default, only in variables that are named. Hand-made bins that stay take the new
            limits, which only raise flags on them. Unless it is True, a bin that comes out as it
            was keeps its override.
        **method
            `binner`, `max_bins`, `min_share`, `min_events`, `trend`, `min_gap`, `max_p_value` and
            the binner's own options, as for `bin_variable`. What is not given stays as it is.

        Examples
        --------
        >>> project = project.rebin("age", trend="descending", max_bins=4)  # doctest: +SKIP
        """
        project, dataset, chosen = self._binned, self._dataset, column_names(names)
        if names is None:
            wanted = method_with(project.method, method)
            found = rebin(project, dataset, installed(), wanted, None, bool(replace_hand_edits))
            project = adopt_rebinned(project, found)
            warn_of_failures(project, list(found.found))
        for name in chosen:
            study = self._study(name)
            wanted = method_with(study.method, method)
            if "trend" in method and wanted.limits.trend not in (Trend.AUTO, Trend.NONE):
                self._need_order(name)
            if replace_hand_edits is False and project.variables[name].hand_edited:
                project = hold_to_limits(project, name, wanted, study)
            else:
                found = rebin(
                    project, dataset, installed(), wanted, [name], bool(replace_hand_edits)
                )
                project = adopt_rebinned(project, found)
        return self._edited("bin all" if names is None else "re-bin", project, reason, sole(chosen))

    def set_trend(self, name: str, trend: str, reason: str = "") -> Self:
        """Bin a variable again, around its pins, with a trend such as `ascending`."""
        self._need_order(name)
        return self.rebin(name, trend=trend, reason=reason)

    def pin(self, name: str, cuts: Iterable[float | str], reason: str = "") -> Self:
        """Make these the pinned cuts, and have the variable's binner find the rest."""
        study = self._study(name)
        project = edit_bins.pin_and_rebin(study, as_pins(cuts, study.order))
        return self._edited("pin cuts", project, reason, name)

    def unpin(self, name: str, *, reason: str = "") -> Self:
        """Let go of a variable's pins. Its bins stay as they are."""
        self._check_column(name)
        return self._edited("unpin cuts", settings.set_pins(self.project, name, ()), reason, name)

    def round_cuts(self, name: str, step: float | None = None, reason: str = "") -> Self:
        """Take the best cuts on multiples of `step`, or of the coarsest that costs little.

        Cuts that were edited by hand each move to a round number nearby instead.
        """
        binning = edit_bins.round_cuts(self._study(name), step)
        project = settings.set_binning(self._binned, name, binning)
        return self._edited("round cuts", project, reason, name)

    def copy_bins(
        self, source: "Self | Location", names: Sequence[str] | None = None, reason: str = ""
    ) -> Self:
        """Take another project's bins, counted on these rows. What cannot be is warned of."""
        theirs, chosen = self.given(source), None if names is None else column_names(names)
        origin = theirs.path.name if theirs.path else "another project"
        copied = edit_bins.copy_bins(self.project, self._dataset, theirs.project, origin, chosen)
        if copied.skipped:
            warn_of([str(copied)])
        return self._edited("copy bins", copied.project, reason)

    def set_reviewed(
        self, names: str | Iterable[str], reviewed: bool = True, *, reason: str = ""
    ) -> Self:
        """Tick variables as reviewed, or take the tick away."""
        chosen = column_names(names)
        project = settings.set_reviewed(self.project, chosen, bool(reviewed))
        return self._edited("review", project, reason, sole(chosen))

    def note(self, name: str, reason: str) -> Self:
        """Put a reason into the change log, for bins that you leave as they are."""
        self._check_column(name)
        return self._edited("note", with_note(self.project, name, reason), "")

    def _presented(self, name: str, binning: Binning) -> BinnedVariable:
        if binning.tally.kind is not Kind.MULTICLASS:
            return BinnedVariable(name, binning)
        return BinnedVariable(name, binning, self._dataset.assignment(self.project).outcome.classes)

    def _need_order(self, name: str) -> None:
        if self._study(name).totals.unordered:
            raise ScoreDeskError(f"{name!r} has no order, so it cannot keep a trend.")

    def _placed(self, name: str, extras: list[int], into: int | None, reason: str) -> Self:
        bins = self[name].binning.bins
        placed = bin_edits.place(bins, extras, None if into is None else bin_number(bins, into))
        return self._with_bins("take out" if into is None else "merge bins", name, placed, reason)

    def _with_bins(self, action: str, name: str, bins: Bins, reason: str) -> Self:
        project = edit_bins.set_bins(self._binned, name, bins, self._study(name).totals)
        return self._edited(action, project, reason, name)
