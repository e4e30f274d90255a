"""The Model and Evaluate pages: forcing, fitting, scaling, the model's tables and its verdict."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import bin_number, column_names, refuse_unused, warn_of
from scoredesk.api.predictions import Compared
from scoredesk.api.project.base import ProjectBase, sole
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.limits import OptionValue
from scoredesk.core.samples import Sample
from scoredesk.evaluation.cases import Columns
from scoredesk.jobs.evaluate import Question, evaluate, open_test
from scoredesk.jobs.fit import fit
from scoredesk.jobs.fixed_points import fix_points, free_points
from scoredesk.model import tables as model_tables
from scoredesk.model.card import current_card
from scoredesk.model.choices import SETTINGS, Use, set_use, with_choices
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.worth import Worth, worth_of_variables
from scoredesk.plugin_host.registry import installed
from scoredesk.project.candidates import model_to_fit
from scoredesk.project.freshness import current_model, out_of_date, refit_notice
from scoredesk.project.inherited_bins import to_refit

HOW_TO_OPEN = "Add open_test=True"


class Modelling(ProjectBase):
    @property
    def out_of_date(self) -> str:
        """Why the model must be fitted again; empty if it need not."""
        return out_of_date(self.project)

    @property
    def refit_notice(self) -> str:
        """Why a new fit might select other variables, though this model stands; or empty."""
        return refit_notice(self.project)

    def force_in(self, names: str | Iterable[str], *, reason: str = "") -> Self:
        """Keep variables in the model whatever their figures, from the next fit on."""
        return self._with_use(names, Use.IN, reason)

    def force_out(self, names: str | Iterable[str], *, reason: str = "") -> Self:
        """Keep variables out of the model."""
        return self._with_use(names, Use.OUT, reason)

    def unforce(self, names: str | Iterable[str], *, reason: str = "") -> Self:
        """Leave forced variables to the selection again."""
        return self._with_use(names, Use.AUTOMATIC, reason)

    def fit(self, *, name: str | None = None, reason: str = "", **choices: Any) -> Self:
        """Select variables and fit the model. Its notices come as warnings.

        Parameters
        ----------
        name : str, optional
            The model to open and fit. A new one starts as a copy of the open model, which is kept.
        method : {"woe", "joint"}, optional
            A regression on WoE, which is the default, or a card whose bins and points are found
            together. The model keeps its method.
        force_in, force_out, automatic : list of str, optional
        min_strength, max_chance, max_missing, max_psi, max_correlation, entry, stay,
        max_variables, allow_separation, link : optional
            The limits of the selection, as the flags of `scoredesk fit`. The project keeps them.
        base_points, base_odds, pdo, score_range, higher_is_riskier, decimals, population_rate,
        cutoff, gain, loss : optional
            As for `set_scaling` and `set_cutoff`.

        Raises
        ------
        ScoreDeskError
            If no variable is selected.
        """
        start = self
        if name is not None:
            # Opening one that exists leaves no entry in the log.
            start = self._edited("new model", model_to_fit(self.project, name), "")
        start = start._edited("new model", to_refit(start.project), "")
        project = fit(with_choices(start.project, **choices), start._dataset, installed())
        warn_of(current_model(project).notices)
        return start._edited("fit model", project, reason)

    def set_scaling(self, *, reason: str = "", **scaling: Any) -> Self:
        """Change the scale of the points, which needs no new fit. A cut-off moves with it.

        Parameters
        ----------
        base_points, base_odds, pdo : float, optional
            At first 600 points at odds of 50 goods to one bad, and 20 more to double the odds.
        score_range : (low, high) or None, optional
            In place of the base points and PDO, such as `(300, 850)`. Every later fit keeps it.
        higher_is_riskier : bool, optional
        decimals : int, optional
        population_rate : float or None, optional
            The true event rate, where the sample's own was raised by sampling.
        """
        known = [name for name, group in SETTINGS.items() if group == "scaling"]
        if unknown := scaling.keys() - known:
            raise not_found("scaling setting", min(unknown), known)
        return self._edited("change scaling", with_choices(self.project, **scaling), reason)

    def set_cutoff(
        self,
        cutoff: float | None,
        *,
        gain: float | None = None,
        loss: float | None = None,
        reason: str = "",
    ) -> Self:
        """Approve scores this safe. An approved good earns `gain`, and a bad costs `loss`."""
        policy = self.project.policy
        project = with_choices(
            self.project,
            cutoff=cutoff,
            gain=policy.gain if gain is None else gain,
            loss=policy.loss if loss is None else loss,
        )
        return self._edited("move cut-off", project, reason)

    @property
    def selection(self) -> pd.DataFrame:
        """A row for each predictor: status, reason, strength, missing, psi, leak."""
        return model_tables.selection(current_model(self.project))

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for the intercept and each variable: coefficient, std_error, p_value, vif."""
        return model_tables.coefficients(current_model(self.project))

    @property
    def card(self) -> pd.DataFrame:
        """A row for each bin: variable, bin, count, event_rate, woe, points."""
        return model_tables.card(current_card(self.project))

    @property
    def contributions(self) -> pd.DataFrame:
        """Any kind of model as a base and what each bin adds to the prediction or its log-odds."""
        return model_tables.contributions(current_model(self.project))

    def worth(self) -> pd.DataFrame:
        """What each variable adds to the Gini, or to the R² of an amount; or would add.

        Returns
        -------
        DataFrame with the columns in_model, wald_chi2, and adds_<sample> for each open sample
            That is the model with the variable less the model without it, each fitted again.
        """
        return model_tables.worth(current_model(self.project), self._worth)

    def steps(self) -> pd.DataFrame:
        """Each step of the selection, with the Gini or R² after it on each open sample."""
        return model_tables.steps(current_model(self.project), self._worth)

    @cached_property
    def _worth(self) -> Worth:
        found = worth_of_variables(self._binned, self._dataset)
        warn_of(filter(None, [found.caveat]))
        return found

    def fix_points(self, name: str, bin: int | str, points: float, *, reason: str = "") -> Self:
        """Give a bin these points, and fit the rest of the card around them.

        The cost in Gini comes as a warning, and is kept in `fixing_cost`.

        Examples
        --------
        >>> project = project.fix_points("age", "(missing)", 40, reason="Policy")  # doctest: +SKIP
        """
        if isinstance(points, bool) or not isinstance(points, Real):
            raise ScoreDeskError(f"Points are a number, not {points!r}.")
        index = bin_number(self._study(name).binning.bins, bin)
        fixed = fix_points(self.project, name, index, float(points), reason)
        return self._edited("fix points", fixed, reason, name).fit()

    def free_points(self, name: str, bin: int | str | None = None, *, reason: str = "") -> Self:
        """Let the fit decide a bin's points again or, by default, all of a variable's."""
        bins = self._study(name).binning.bins
        freed = free_points(
            self.project, name, range(bins.size) if bin is None else [bin_number(bins, bin)]
        )
        return self._edited("free points", freed, reason, name).fit()

    @property
    def fixing_cost(self) -> float:
        """The training Gini that the points fixed by hand cost."""
        free, fixed = current_model(self.project).fixing_gini or (0.0, 0.0)
        return free - fixed

    def bands(self) -> pd.DataFrame:
        """A row for each score band of each open sample: rows, share, bad and predicted rate."""
        current_card(self.project)
        return model_tables.bands(diagnose_model(self.project, self._dataset))

    def cutoffs(self) -> pd.DataFrame:
        """A row for each score of each open sample: what approving from there up would bring.

        Every figure is of the rows with a known outcome, and of any inferred rejects.
        """
        current_card(self.project)
        review = diagnose_model(self.project, self._dataset)
        if whom := review.whom_counted(review.cutoff(self.project.policy)):
            warn_of((whom,))
        return model_tables.cutoffs(review, self.project.policy)

    def evaluate(
        self,
        *,
        folds: int | None = None,
        leave_one_out: bool = False,
        open_test: bool = False,
        threshold: float | str | None = None,
        kind: str | None = None,
        predicted: str | Iterable[str] = (),
        higher_is_safer: bool | str | Iterable[str] = False,
        predictors: int | None = None,
        skip_blanks: bool = False,
        **options: OptionValue,
    ) -> Compared:
        """Judge the model on each sample that is not sealed.

        Parameters
        ----------
        folds, leave_one_out : optional
            Add a cross-validation, which bins afresh in each fold and needs no fitted model.
        open_test : bool
            Unseal the test sample, as the method `open_test` does.
        threshold : float or str, optional
            A probability, or `ks`, `f-beta` or `profit`. By default, a card's cut-off.
        predicted : str or list of str
            Columns of the data that hold other predictions to compare.
        higher_is_safer, predictors, skip_blanks : optional
            For those columns, as for `sd.compare`.
        kind, **options
            The evaluator and its options, as for `sd.evaluate`.

        Examples
        --------
        >>> project.evaluate(folds=5)["5-fold CV"].metrics["gini"]  # doctest: +SKIP
        """
        question = question_of(
            folds=folds,
            leave_one_out=leave_one_out,
            open_test=open_test,
            threshold=threshold,
            kind=kind,
            predicted=predicted,
            higher_is_safer=higher_is_safer,
            predictors=predictors,
            skip_blanks=skip_blanks,
            **options,
        )
        done = evaluate(self._on_record, self._dataset, installed(), question, HOW_TO_OPEN)
        if not done.opened:
            return Compared(done.comparison)
        self._unsealing.time = done.project.test_opened
        note = "The test sample is now open. Saving the project records that."
        return Compared(replace(done.comparison, notes=(*done.comparison.notes, note)))

    def open_test(self, *, reason: str = "") -> Self:
        """Unseal the test sample, for the final verdict.

        This cannot be undone: the projects that it was made from save the time of it too.
        """
        if not self._dataset.assignment(self.project).sizes[Sample.TEST]:
            raise ScoreDeskError("There is no test sample to open.")
        project = open_test(self._on_record)
        self._unsealing.time = project.test_opened
        return self._edited("open test sample", project, reason)

    def _with_use(self, names: str | Iterable[str], use: Use, reason: str) -> Self:
        chosen = column_names(names)
        return self._edited(str(use), set_use(self.project, chosen, use), reason, sole(chosen))


def question_of(
    *,
    predicted: Any = (),
    higher_is_safer: Any = False,
    predictors: int | None = None,
    skip_blanks: bool = False,
    **keywords: Any,
) -> Question:
    """From the keywords of `Project.evaluate`. Those that it does not know are the evaluator's."""
    names = column_names(predicted)
    safer = (
        names
        if higher_is_safer is True
        else column_names(None if higher_is_safer is False else higher_is_safer)
    )
    if strays := [name for name in safer if name not in names]:
        raise ScoreDeskError(f"{listed(strays)} is in `higher_is_safer`, but not in `predicted`.")
    if not names:
        said = {
            "higher_is_safer": higher_is_safer is True,
            "predictors": predictors is not None,
            "skip_blanks": skip_blanks,
        }
        refuse_unused((name for name in said if said[name]), "no column is `predicted`")
    columns = Columns(tuple(names), tuple(safer), predictors, skip_blanks)
    own = ("folds", "leave_one_out", "open_test", "threshold", "kind")
    given = {name: keywords.pop(name) for name in own if name in keywords}
    return Question(columns, **given, options=keywords)
