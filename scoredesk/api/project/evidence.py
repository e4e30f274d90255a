"""Questioning a project's bins, as the editor does. The sealed test sample is never used."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from scoredesk.api.arguments import column_names, warn_of
from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.api.project.bins import BinEdits
from scoredesk.binning.evidence import binners, certainty, periods, price, validation
from scoredesk.binning.evidence.drift import drifts
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.evaluation.model_effect import ModelEffect, model_effect
from scoredesk.plugin_host.registry import installed
from scoredesk.project.ordering import cut_before, cut_name, cuts_of


class Evidence(BinEdits):
    """*Strength* is IV; for several classes, mutual information; for a continuous target, R²."""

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
        project = self._binned
        chosen = project.ranked(project.predictors) if names is None else column_names(names)
        self._warn_of_sample("The held-out strengths are of")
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
        table, limits = (
            variable.table,
            certainty.column_limits(binning.tally, variable.view.columns),
        )
        for key, (low, high) in limits.items():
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
        tables = {}
        for each in periods.over_time(study.project, self._dataset, name, unit):
            table = self._table(name, each.tally)
            swapped = table.index.isin(np.ravel(each.swaps))
            share = each.tally.share[table.index]
            tables[each.label] = table.assign(share=share, psi=each.psi, swapped=swapped)
        return pd.concat(tables, names=["period"]).reset_index(level=0).reset_index(drop=True)

    def drift(self) -> pd.DataFrame:
        """A row for each variable: psi, where it is largest, the periods reordered, unstable."""
        project = self._binned
        found = drifts(project, self._dataset, project.ranked(project.predictors))
        return pd.DataFrame(
            {"variable": name, **asdict(one), "unstable": one.unstable}
            for name, one in found.items()
        )

    def bootstrap(self, name: str, resamples: int = certainty.RESAMPLES) -> pd.DataFrame:
        """A row for each cut: the share of resamples that `found` one near it, and the `low` and
        `high` ends of their middle 90%.
        """
        study = self._study(name)
        self._warn_of_sample("The resamples are drawn from")
        runs = certainty.bootstrap_cuts(study, resamples)
        found = certainty.wandering(study.binning, study.totals, runs)
        table = pd.DataFrame(map(asdict, found), columns=["cut", "found", "low", "high"])
        if study.order is not None:
            for column in ("cut", "low", "high"):
                table[column] = table[column].map(dict(enumerate(study.order)))
        return table

    def noise(self, name: str) -> float:
        """The strength that the same search reaches on shuffled rows one time in twenty."""
        return certainty.noise_strength(self._study(name))

    def model_effect(self) -> ModelEffect:
        """What the edits since the last fit would do to the model."""
        return model_effect(self._binned, self._dataset, installed())

    def _warn_of_sample(self, what: str) -> None:
        if sample := self._dataset.which_rows(self.project):
            warn_of([f"{what} {sample}."])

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
