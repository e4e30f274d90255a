"""Questioning and adjusting a project's bins from Python, as the editor does."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.api.saved import Location, SavedProject, open_project, warn_of
from scoredesk.binning.copying import copy_bins
from scoredesk.binning.evidence import binners, certainty, periods, price, validation
from scoredesk.binning.evidence.drift import drifts
from scoredesk.binning.evidence.rounding import round_cuts
from scoredesk.binning.evidence.study import Study
from scoredesk.binning.pins import as_pins
from scoredesk.binning.variables import bin_pending
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.limits import Trend
from scoredesk.data.dataset import Dataset
from scoredesk.data.likely_codes import find_likely_codes, with_codes
from scoredesk.data.sealing import with_draw
from scoredesk.evaluation.model_effect import ModelEffect, model_effect
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.change_log import logged, with_reason
from scoredesk.project.log_entry import Change
from scoredesk.project.ordering import cut_before, cut_name, cuts_of, set_order
from scoredesk.project.state import Project


def explore(project: Location | SavedProject) -> "Explorer":
    """Read a project's data, to question its bins. The sealed test sample is never used.

    Examples
    --------
    >>> import scoredesk as sd
    >>> loans = sd.explore("loans.scoredesk")  # doctest: +SKIP
    >>> loans = loans.pin("age", [25, 65], reason="Policy").round_cuts("age")  # doctest: +SKIP
    >>> loans.kept_share("age")  # doctest: +SKIP
    """
    saved = project if isinstance(project, SavedProject) else open_project(project)
    dataset = saved._dataset()
    if saved.project.pending:
        saved = replace(saved, project=bin_pending(saved.project, dataset, installed()))
    return Explorer(saved, dataset)


@dataclass(frozen=True, repr=False)
class Explorer:
    """Each edit returns a new explorer, with an entry in its change log; only `save` writes.

    *Strength* is IV; for several classes, mutual information; for a continuous target, R².
    A cut of an ordered category is given as the level that starts a bin.
    """

    saved: SavedProject
    dataset: Dataset

    def __getitem__(self, name: str) -> BinnedVariable:
        return self._presented(name, self._study(name).binning)

    def best(self, name: str) -> BinnedVariable:
        """The optimum under the variable's limits, without its pins."""
        return self._presented(name, price.best_possible(self._study(name)))

    def kept_share(self, name: str) -> float:
        """The variable's strength over that of `best`."""
        return price.kept_share(self[name].binning, self.best(name).binning)

    def by_number_of_bins(self, name: str) -> dict[int, BinnedVariable]:
        found = price.by_number_of_bins(self._study(name))
        return {binning.bins.regular: self._presented(name, binning) for binning in found}

    def gain_curve(self, name: str, cut: float | str | None = None) -> pd.DataFrame:
        """The strength with this cut, or one more, just below each value: value, strength,
        within_limits.
        """
        study = self._study(name)
        index = None if cut is None else self._index(name, cut)
        curve = price.gain_curve(study.binning, study.totals, index)
        values = np.array(study.totals.levels or study.totals.values)[curve.positions]
        return pd.DataFrame(
            {"value": values, "strength": curve.strength, "within_limits": curve.within_limits}
        )

    def cost_of_removing(self, name: str, cut: float | str) -> float:
        study = self._study(name)
        return price.cost_of_removing(study.binning, study.totals, self._index(name, cut))

    def compare_binners(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each variable and binner, and for hand-made bins: variable, binner, bins,
        cuts, strength, held_out (over five folds), seconds, failure.
        """
        project = self.saved.project
        chosen = project.ranked(project.predictors) if names is None else _several(names)
        found = binners.compare_on_variables([self._study(name) for name in chosen])
        return pd.DataFrame(
            {"variable": name, **trial.record}
            for name, trials in zip(chosen, found, strict=True)
            for trial in trials
        )

    def intervals(self, name: str) -> pd.DataFrame:
        """The bin table, with 95% limits (`woe_low`, `woe_high`...) and `p_value_to_next`."""
        variable = self[name]
        binning = certainty.as_tested(variable.binning, self._study(name).design_effect)
        table = variable.table
        for key, (low, high) in certainty.intervals(binning.tally, variable.classes).items():
            table[f"{key}_low"], table[f"{key}_high"] = low[table.index], high[table.index]
        p_values = {left: p for (left, _), p in certainty.neighbours(binning).items()}
        return table.assign(p_value_to_next=pd.Series(p_values, dtype=float))

    def validation(self, name: str) -> pd.DataFrame:
        """The bin table of the validation sample."""
        study = self._study(name)
        return self._table(name, validation.validation_totals(study).tally(study.binning.bins))

    def over_time(self, name: str, period: str | None = None) -> pd.DataFrame:
        """The bin table of each `month`, `quarter` or `year`, with each bin's `share`, the
        period's `psi`, and whether the bin has significantly `swapped` places with another.
        """
        study = self._study(name)
        unit = None if period is None else periods.Unit(period)
        calendar = periods.make_calendar(study.project, self.dataset, unit)
        tables = {}
        for each in periods.over_time(
            study.binning, study.column(None), calendar, study.development
        ):
            table = self._table(name, each.tally)
            swapped = table.index.isin(np.ravel(each.swaps))
            share = each.tally.share[table.index]
            tables[each.label] = table.assign(share=share, psi=each.psi, swapped=swapped)
        return pd.concat(tables, names=["period"]).reset_index(level=0).reset_index(drop=True)

    def drift(self) -> pd.DataFrame:
        """A row for each variable: psi, where it is largest, the periods reordered, unstable."""
        project = self.saved.project
        found = drifts(project, self.dataset, project.ranked(project.predictors))
        return pd.DataFrame(
            {"variable": name, **asdict(one), "unstable": one.unstable}
            for name, one in found.items()
        )

    def bootstrap(self, name: str, resamples: int = certainty.RESAMPLES) -> pd.DataFrame:
        """A row for each cut: the share of resamples that `found` one near it, and the `low` and
        `high` ends of their middle 90%.
        """
        study = self._study(name)
        runs = certainty.bootstrap_cuts(study, resamples)
        found = certainty.wandering(study.binning, study.totals, runs)
        table = pd.DataFrame(map(asdict, found), columns=["cut", "found", "low", "high"])
        if study.order is not None:
            for column in ("cut", "low", "high"):
                table[column] = table[column].map(dict(enumerate(study.order)))
        return table

    def likely_codes(self) -> dict[str, tuple[float, ...]]:
        """By variable, the values such as -999 that look like special codes and are not yet."""
        return find_likely_codes(self.saved.project, self.dataset)

    def noise(self, name: str) -> float:
        """The strength that the same search reaches on shuffled rows one time in twenty."""
        return certainty.noise_strength(self._study(name))

    def model_effect(self) -> ModelEffect:
        """What the edits since the last fit would do to the model."""
        return model_effect(self.saved.project, self.dataset, installed())

    @property
    def changes(self) -> pd.DataFrame:
        """The change log: time, variable, action, before, after, strength, reason."""
        columns = [field.name for field in fields(Change)]
        return pd.DataFrame(map(asdict, self.saved.project.changes), columns=columns)

    def pin(self, name: str, cuts: Iterable[float | str], reason: str = "") -> "Explorer":
        """Make these the pinned cuts, and have the variable's binner find the rest."""
        pins = as_pins(cuts, self._study(name).order)
        project = settings.set_pins(self.saved.project, name, pins)
        study = Study(project, self.dataset, installed(), name)
        binning = study.rebinned(study.totals)
        return self._edited("pin cuts", settings.set_binning(project, name, binning), reason)

    def round_cuts(self, name: str, step: float | None = None, reason: str = "") -> "Explorer":
        """Take the best cuts on multiples of `step`, or of the coarsest that costs little.

        Cuts that were edited by hand each move to a round number nearby instead.
        """
        binning = round_cuts(self._study(name), step)
        project = settings.set_binning(self.saved.project, name, binning)
        return self._edited("round cuts", project, reason)

    def set_order(self, name: str, levels: Iterable[object] | None, reason: str = "") -> "Explorer":
        """Order a variable's levels from first to last or, with None, take their order away.

        A level that is not listed stands outside the order. Hand-made groups stay where they can.
        """
        project = set_order(self.saved.project, name, levels)
        totals = self.dataset.totals(project, name)
        outside = [str(code) for code in totals.special]
        absent = [
            one for one in totals.order or () if one not in (*(totals.levels or ()), *outside)
        ]
        if absent and len(totals.values) < 2:
            raise not_found("level", absent[0], outside)
        if absent and outside:  # a whole scale may name levels without rows, but so does a typo
            warn_of((f"No training row has {listed(absent)}; {listed(outside)} stand outside.",))
        return self._brought_up_to_date("set order", project, reason)

    def set_trend(self, name: str, trend: str, reason: str = "") -> "Explorer":
        """Bin a variable again, around its pins, with a trend such as `ascending`."""
        study = self._study(name)
        method = replace(study.method, limits=replace(study.method.limits, trend=Trend(trend)))
        if study.totals.unordered:
            raise ScoreDeskError(f"{name!r} has no order, so it cannot keep a trend.")
        binning = study.rebinned(study.totals, method)
        return self._edited("re-bin", settings.set_binning(study.project, name, binning), reason)

    def set_likely_codes_apart(self, reason: str = "") -> "Explorer":
        """Make all the `likely_codes` special codes, and bin those variables again."""
        project = with_codes(self.saved.project, self.likely_codes())
        return self._brought_up_to_date("set codes apart", project, reason)

    def hold_out_validation(self) -> "Explorer":
        """Hold out a quarter of the training rows, and bin again without them."""
        project = validation.with_validation(self.saved.project, self.dataset)
        return self._brought_up_to_date("hold out", with_draw(project, self.dataset), "")

    def copy_bins(
        self, source: Location, names: Sequence[str] | None = None, reason: str = ""
    ) -> "Explorer":
        """Take another project's bins, counted on these rows. What cannot be is warned of."""
        theirs, chosen = open_project(source).project, None if names is None else _several(names)
        copied = copy_bins(self.saved.project, self.dataset, theirs, Path(source).name, chosen)
        warn_of((str(copied),) if copied.skipped else ())
        return self._edited("copy bins", copied.project, reason)

    def save(self, path: Location | None = None) -> None:
        self.saved.save(path)

    def _brought_up_to_date(self, action: str, project: Project, reason: str) -> "Explorer":
        return self._edited(action, bin_pending(project, self.dataset, installed()), reason)

    def _edited(self, action: str, project: Project, reason: str) -> "Explorer":
        before = self.saved.project
        project = logged(before, project, action)
        for index in range(len(before.changes), len(project.changes) if reason else 0):
            project = with_reason(project, index, reason)
        return replace(self, saved=replace(self.saved, project=project))

    def _study(self, name: str) -> Study:
        return Study(self.saved.project, self.dataset, installed(), name)

    def _presented(self, name: str, binning: Binning) -> BinnedVariable:
        return BinnedVariable(name, binning, self._study(name).assignment.outcome.classes)

    def _table(self, name: str, tally: BinStats) -> pd.DataFrame:
        with np.errstate(all="ignore"):  # a month may lack a class
            return self._presented(name, replace(self[name].binning, tally=tally)).table

    def _index(self, name: str, cut: float | str) -> int:
        study = self._study(name)
        cuts = cuts_of(study.binning.bins, study.order)
        wanted = float(cut) if study.order is None else cut_before(cut, study.order)
        if wanted not in cuts:
            raise ScoreDeskError(f"{name!r} has no cut at {cut_name(wanted, study.order)}.")
        return cuts.index(wanted)

    def __repr__(self) -> str:
        return f"<Explorer of {self.saved!r}>"


def _several(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
