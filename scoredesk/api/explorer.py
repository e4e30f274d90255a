"""Questioning and adjusting a project's bins from Python, as the editor does."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.api.saved import Location, SavedProject, open_project, warn_of
from scoredesk.core import settings
from scoredesk.core.binning import Binning
from scoredesk.core.change_log import logged, with_reason
from scoredesk.core.changes import Change
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.project import Project
from scoredesk.core.tally import Tally
from scoredesk.registry import installed
from scoredesk.workflow.binned import BinnedVariable
from scoredesk.workflow.binning import bin_pending
from scoredesk.workflow.copying import copy_bins
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.evidence import binners, certainty, periods, price, validation
from scoredesk.workflow.evidence.drift import drifts
from scoredesk.workflow.evidence.model_effect import ModelEffect, model_effect
from scoredesk.workflow.evidence.rounding import round_cuts
from scoredesk.workflow.evidence.study import Study
from scoredesk.workflow.pins import as_pins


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

    def gain_curve(self, name: str, cut: float | None = None) -> pd.DataFrame:
        """The strength with this cut, or one more, just below each value: value, strength,
        within_limits.
        """
        study = self._study(name)
        index = None if cut is None else self._index(name, cut)
        curve = price.gain_curve(study.binning, study.totals, index)
        values = study.totals.values[curve.positions]
        return pd.DataFrame(
            {"value": values, "strength": curve.strength, "within_limits": curve.within_limits}
        )

    def cost_of_removing(self, name: str, cut: float) -> float:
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
        binning, table = variable.binning, variable.table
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
        for each in periods.over_time(study.binning, study.column(None), calendar):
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
        return pd.DataFrame(map(asdict, found), columns=["cut", "found", "low", "high"])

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

    def pin(self, name: str, cuts: Iterable[float], reason: str = "") -> "Explorer":
        """Make these the pinned cuts, and have the variable's binner find the rest."""
        project = settings.set_pins(self.saved.project, name, as_pins(cuts))
        study = Study(project, self.dataset, installed(), name)
        binning = study.rebinned(study.totals)
        return self._edited("pin cuts", settings.set_binning(project, name, binning), reason)

    def round_cuts(self, name: str, step: float | None = None, reason: str = "") -> "Explorer":
        """Take the best cuts on multiples of `step`, or of the coarsest that costs little."""
        binning = round_cuts(self._study(name), step)[0]
        project = settings.set_binning(self.saved.project, name, binning)
        return self._edited("round cuts", project, reason)

    def hold_out_validation(self) -> "Explorer":
        """Hold out a quarter of the training rows, and bin again without them."""
        project = validation.with_validation(self.saved.project, self.dataset)
        return self._edited("hold out", bin_pending(project, self.dataset, installed()), "")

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

    def _edited(self, action: str, project: Project, reason: str) -> "Explorer":
        before = self.saved.project
        project = logged(before, project, action)
        for index in range(len(before.changes), len(project.changes) if reason else 0):
            project = with_reason(project, index, reason)
        return replace(self, saved=replace(self.saved, project=project))

    def _study(self, name: str) -> Study:
        return Study(self.saved.project, self.dataset, installed(), name)

    def _presented(self, name: str, binning: Binning) -> BinnedVariable:
        return BinnedVariable(name, binning, self._study(name).division.outcome.classes)

    def _table(self, name: str, tally: Tally) -> pd.DataFrame:
        with np.errstate(all="ignore"):  # a month may lack a class
            return self._presented(name, replace(self[name].binning, tally=tally)).table

    def _index(self, name: str, cut: float) -> int:
        cuts = self[name].binning.bins.cuts
        if cut not in cuts:
            raise ScoreDeskError(f"{name!r} has no cut at {write_number(cut)}.")
        return cuts.index(cut)

    def __repr__(self) -> str:
        return f"<Explorer of {self.saved!r}>"


def _several(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
