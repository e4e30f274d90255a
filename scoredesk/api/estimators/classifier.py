"""A scorecard as a scikit-learn classifier."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import ClassifierMixin

from scoredesk.api.arguments import Location, warn_of
from scoredesk.api.estimators.base import BinningEstimator, TwoClasses
from scoredesk.api.estimators.training import as_dict
from scoredesk.api.project import Project
from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.limits import OptionValue
from scoredesk.jobs.fit import fit
from scoredesk.model.choices import with_choices
from scoredesk.model.predict import predict_as_scored
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import current_model

_SCALING = ("base_points", "base_odds", "pdo", "decimals", "population_rate")


class ScorecardClassifier(TwoClasses, ClassifierMixin, BinningEstimator):  # type: ignore[misc]
    """Bin, select variables stepwise, fit a logistic regression on WoE and scale it to points.

    Parameters
    ----------
    base_points, base_odds, pdo, decimals, population_rate : optional
        The scaling: by default whole numbers, with 600 points at 50:1 and 20 to double the odds.
    selection : dict, optional
        Any selection keywords of `Project.fit`, such as `{"force_in": ["age"]}`. Without a
        project, a variable that separates the classes is kept, with a penalty and a warning,
        unless it is a plain leak.
    The other parameters
        As in `WoeEncoder`. A project also gives its selection and scaling settings.

    Attributes
    ----------
    card_, coefficients_, selection_ : DataFrames, as on a `Project`
    project_ : Project
        The bins, the model and the training rows, to save, export or edit. It gives the same
        scores. A pickle leaves out the rows.
    bins_, classes_, event_, weight_kind_ : as in `WoeEncoder`

    Examples
    --------
    >>> X, y = [[3]] * 100 + [[4]] * 100, [1] * 5 + [0] * 95 + [1] * 20 + [0] * 80
    >>> ScorecardClassifier().fit(X, y).points([[3], [4]]).tolist()
    [572.0, 527.0]
    """

    def __init__(
        self,
        binner: str = "dp",
        max_bins: int | None = None,
        min_share: float | None = None,
        trend: str = "auto",
        special: Any = (),
        event: Any = None,
        project: Project | Location | None = None,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
        decimals: int | None = None,
        population_rate: float | None = None,
        selection: dict[str, Any] | None = None,
        *,
        min_events: int = 1,
        min_gap: float | None = None,
        max_p_value: float | None = None,
        binner_options: Mapping[str, OptionValue] | None = None,
        variables: Mapping[Hashable, Mapping[str, Any]] | None = None,
        weight_kind: str | None = None,
        face_value_columns: Sequence[str] = (),
    ) -> None:
        super().__init__(
            binner,
            max_bins,
            min_share,
            trend,
            special,
            event,
            project,
            min_events=min_events,
            min_gap=min_gap,
            max_p_value=max_p_value,
            binner_options=binner_options,
            variables=variables,
            weight_kind=weight_kind,
            face_value_columns=face_value_columns,
        )
        self.base_points = base_points
        self.base_odds = base_odds
        self.pdo = pdo
        self.decimals = decimals
        self.population_rate = population_rate
        self.selection = selection

    def fit(self, X: Any, y: Any, weights: Any = None, *, sample_weight: Any = None) -> Self:
        """As `WoeEncoder.fit`. The model's notices come as warnings."""
        binned = self._binned(X, y, weights, sample_weight)
        if lacking := sorted(set(binned.project.selection.forced).difference(self.bins_)):
            raise ScoreDeskError(f"The project forces in {listed(lacking)}, which X lacks.")
        chosen = with_choices(binned.project, **self._choices())
        fitted = fit(chosen, binned._dataset, installed(), allow_empty=True)
        model, self.project_ = current_model(fitted), Project.of(fitted, binned._dataset)
        self.selection_, self.coefficients_ = self.project_.selection, self.project_.coefficients
        self.card_ = self.project_.card if model.terms else pd.DataFrame()
        warn_of(model.notices)
        return self

    def points(self, X: Any) -> Floats:
        """Each row's score on the card, shape (n,). Higher is safer.

        Here and in the predictions, unseen values and new blanks are warned of.
        """
        return self._scores(self._new_rows(X))["score"].to_numpy(np.float64, copy=True)

    def predict_proba(self, X: Any) -> Floats:
        """Shape (n, 2), in the order of `classes_`: the probability that goes with each score."""
        event = self._event_probability(X)
        return np.column_stack((1 - event, event) if self._event_is_last else (event, 1 - event))

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`, shape (n,): the scale on which to calibrate."""
        limits = np.finfo(np.float64)
        log_odds: Floats = logit(self._event_probability(X).clip(limits.tiny, 1 - limits.epsneg))
        return log_odds if self._event_is_last else -log_odds

    def predict(self, X: Any) -> Any:
        """The likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    @property
    def _event_is_last(self) -> bool:
        return bool(self.event_ == self.classes_[1])

    def _event_probability(self, X: Any) -> Floats:
        rows, state = self._new_rows(X), self.project_.project
        if (model := current_model(state)).terms:
            return self._scores(rows)["probability"].to_numpy(np.float64)
        return predict_as_scored(model, state.scaling, (), len(rows))

    def _scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        meant = [name for name in self._at_face_value if name in self.project_.project.variables]
        return self.project_.score(rows, face_value_columns=meant)

    def _choices(self) -> dict[str, Any]:
        scaling = {name: value for name in _SCALING if (value := getattr(self, name)) is not None}
        selection = as_dict("selection", self.selection or {})
        if twice := sorted(scaling.keys() & selection.keys()):
            raise ScoreDeskError(f"Give {listed(twice)} once, and not also in `selection`.")
        # One fold of many may be separated by chance, and must still give a model.
        usual = {"allow_separation": True} if self.project is None else {}
        return usual | scaling | selection
