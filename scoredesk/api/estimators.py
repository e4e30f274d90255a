"""Binning and scorecards as scikit-learn estimators."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from scoredesk.api.arguments import Location, warn_of
from scoredesk.api.binned_variable import BinnedVariable
from scoredesk.binning.variables import bin_pending
from scoredesk.core.arrays import Floats
from scoredesk.core.codes import as_codes
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.limits import Limits, Method, Trend
from scoredesk.core.model_settings import Selection
from scoredesk.core.samples import Split
from scoredesk.core.target import Kind, Target, evident_event, match_levels
from scoredesk.core.values import level_name
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.profiles import column_type
from scoredesk.io.project_file import load_project
from scoredesk.model import tables as model_tables
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.model.predict import predict
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.ordering import set_order
from scoredesk.project.state import ColumnType, DataSource, Project, Role, Variable

# No column of anyone's can have these names.
_TARGET, _WEIGHT = "\0target", "\0weight"


class _TwoClasses:
    """What both estimators accept. It comes first among the bases, or a mixin would reset it."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class _Binning(BaseEstimator):  # type: ignore[misc]
    """What both estimators share: from X and y to a binned project."""

    def __init__(
        self,
        binner: str = "dp",
        max_bins: int | None = None,
        min_share: float | None = None,
        trend: str = "auto",
        special: Any = (),
        event: Any = None,
        project: Location | None = None,
    ) -> None:
        self.binner = binner
        self.max_bins = max_bins
        self.min_share = min_share
        self.trend = trend
        self.special = special
        self.event = event
        self.project = project

    def _frame(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        rows = X
        if not isinstance(X, pd.DataFrame):
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            # A list may mix numbers and words, which NumPy would turn all into words.
            rows = pd.DataFrame(X if isinstance(X, list) else array)
        validate_data(
            self, X if hasattr(X, "columns") else rows, reset=reset, skip_check_array=True
        )
        names = list(OneToOneFeatureMixin.get_feature_names_out(self))
        check_columns(names, names)
        frame: pd.DataFrame = rows.set_axis(names, axis=1)
        return frame

    def _binned(self, X: Any, y: Any, weights: Any) -> tuple[Project, Dataset]:
        frame = self._frame(X, reset=True)
        saved = None if self.project is None else load_project(Path(self.project).expanduser())
        added = {_TARGET: self._events(y, saved)}
        variables = {_TARGET: Variable(ColumnType.NUMBER, Role.TARGET)}
        if weights is not None:
            added[_WEIGHT] = np.asarray(weights)
            variables[_WEIGHT] = Variable(ColumnType.NUMBER, Role.WEIGHT)
        check_consistent_length(frame, *added.values())
        project = Project(
            DataSource(None, "", len(frame)),
            Target(_TARGET, Kind.BINARY, ("1",)),
            Split(test=0.0),
            method=Method(self.binner, Limits(self.max_bins, self.min_share, 1, Trend(self.trend))),
            variables=variables,
            selection=Selection(allow_separation=True),
        )
        project = self._own_bins(project, frame) if saved is None else _kept(project, saved, frame)
        dataset = Dataset(frame.assign(**added))
        project = bin_pending(project, dataset, installed())
        self.bins_ = {}
        for name in project.predictors:
            variable = project.variables[name]
            if variable.current is None:
                raise ScoreDeskError(f"{name!r} cannot be binned. {variable.failure}")
            self.bins_[name] = BinnedVariable(name, variable.current)
        return project, dataset

    def _events(self, y: Any, saved: Project | None) -> Floats:
        if y is None:
            raise ScoreDeskError("Binning requires y to be passed, but the target y is None.")
        name, y = str(getattr(y, "name", "")), column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        levels = list(map(level_name, self.classes_.tolist()))
        if len(levels) == 1:
            raise ScoreDeskError(f"y has only one class, {levels[0]!r}; it needs two.")
        if len(levels) > 2:
            raise ScoreDeskError(
                f"Only binary classification is supported, but y has {listed(levels)}."
            )
        events = [
            level for level in levels if saved and saved.target and level in saved.target.events
        ]
        if self.event is not None:
            events = list(match_levels([level_name(self.event)], levels, "y"))
        event = events[0] if events else evident_event(levels, name) or levels[1]
        self._event_at = levels.index(event)
        self.event_ = self.classes_[self._event_at]
        return np.asarray(places == self._event_at, dtype=np.float64)

    def _own_bins(self, project: Project, frame: pd.DataFrame) -> Project:
        types = {str(name): column_type(column) for name, column in frame.items()}
        if dates := [name for name, kind in types.items() if kind is ColumnType.DATE]:
            raise ScoreDeskError(f"Dates are not binned: leave out {listed(dates)}.")
        project = project.with_variables({name: Variable(kind) for name, kind in types.items()})
        for name, kind in types.items():
            if kind is ColumnType.CATEGORY and (order := order_of(frame[name], name)):
                project = set_order(project, name, order)
        if not isinstance(self.special, dict):
            return settings.set_special(project, as_codes(self.special))
        for name, codes in self.special.items():
            project = settings.set_own_special(project, name, as_codes(codes))
        return project


def _kept(project: Project, saved: Project, frame: pd.DataFrame) -> Project:
    """The saved bins of the columns that X has, to be counted again as hand-made ones are."""
    variables = {
        name: replace(
            variable,
            special=variable.binning.bins.special,
            binning=replace(variable.binning, hand_edited=True),
            stale=True,
            failure="",
        )
        for name in frame.columns
        if name in saved.predictors
        and (variable := saved.variables[name]).included
        and variable.binning
    }
    if not variables:
        raise ScoreDeskError(
            f"X has none of the project's binned columns: {listed(saved.predictors)}."
        )
    return replace(
        project.with_variables(variables), selection=saved.selection, scaling=saved.scaling
    )


class WoeEncoder(_TwoClasses, TransformerMixin, _Binning):  # type: ignore[misc]
    """Replace each column by the weight of evidence, ln(good share / bad share), of its bins.

    Parameters
    ----------
    binner, max_bins, min_share, trend
        As in `bin_variable`.
    special : list, or dict of lists by column
        Codes that each get a bin of their own.
    event : optional
        The class that is the bad outcome. By default 1, True, "bad" and the like, or else the
        greater of the two. For a Series with a name such as `good`, it is 0 or False.
    project : path, optional
        A `.scoredesk` file whose bins, hand edits included, are used in place of new ones. Their
        WoE is counted on the rows given to `fit`. Only its included predictors are encoded.

    Attributes
    ----------
    bins_ : dict of column name -> what `bin_variable` returns
    classes_, event_ : the two classes, and the one taken as the event

    Examples
    --------
    >>> X, y = [[3]] * 100 + [[4]] * 100, [1] * 5 + [0] * 95 + [1] * 20 + [0] * 80
    >>> WoeEncoder().fit(X, y).transform([[3], [4]]).round(2).tolist()
    [[1.0], [-0.56]]
    """

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """X is (n, p), of numbers or categories, with blanks; y has two classes.

        Only the ratios of `weights` matter, unlike scikit-learn's `sample_weight`, which counts.
        """
        self._binned(X, y, weights)
        return self

    def transform(self, X: Any) -> Floats:
        """Shape (n, len(bins_)). An unseen category, or a blank where there was none, gets 0."""
        check_is_fitted(self, "bins_")
        frame = self._frame(X)
        return np.column_stack([binned.woe(frame[name]) for name, binned in self.bins_.items()])

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self, "bins_")
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names[
            [name in self.bins_ for name in OneToOneFeatureMixin.get_feature_names_out(self)]
        ]


class ScorecardClassifier(_TwoClasses, ClassifierMixin, _Binning):  # type: ignore[misc]
    """Bin, select variables stepwise, fit a logistic regression on WoE and scale it to points.

    Parameters
    ----------
    binner, max_bins, min_share, trend, special, event, project
        As in `WoeEncoder`. A project also gives its selection and scaling settings.
    base_points, base_odds, pdo, decimals, population_rate : optional
        The scaling: by default whole numbers, with 600 points at 50:1 and 20 to double the odds.
    selection : dict, optional
        Any selection keywords of `SavedProject.fit`, such as `{"force_in": ["age"]}`. Without a
        project, a variable that separates the classes is kept, with a penalty and a warning,
        unless it is a plain leak.

    Attributes
    ----------
    card_, coefficients_, selection_ : DataFrames, as on a `SavedProject`
    bins_, classes_, event_ : as in `WoeEncoder`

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
        project: Location | None = None,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
        decimals: int | None = None,
        population_rate: float | None = None,
        selection: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(binner, max_bins, min_share, trend, special, event, project)
        self.base_points = base_points
        self.base_odds = base_odds
        self.pdo = pdo
        self.decimals = decimals
        self.population_rate = population_rate
        self.selection = selection

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """As `WoeEncoder.fit`. The model's notices come as warnings."""
        project, dataset = self._binned(X, y, weights)
        names = ("base_points", "base_odds", "pdo", "decimals", "population_rate")
        scaling = {name: value for name in names if (value := getattr(self, name)) is not None}
        project = fit_model(with_choices(project, **scaling, **(self.selection or {})), dataset)
        self._project, model = project, current_model(project)
        self.selection_ = model_tables.selection(model)
        self.coefficients_ = model_tables.coefficients(model)
        self.card_ = model_tables.card(current_card(project)) if model.terms else pd.DataFrame()
        warn_of(model.notices)
        return self

    def points(self, X: Any) -> Floats:
        """Each row's score on the card, shape (n,). Higher is safer."""
        check_is_fitted(self, "card_")
        return current_card(self._project).score(self._frame(X)).total

    def predict_proba(self, X: Any) -> Floats:
        """Shape (n, 2), in the order of `classes_`: the probability that goes with each score."""
        check_is_fitted(self, "card_")
        model, frame = current_model(self._project), self._frame(X)
        event = (
            current_card(self._project).score(frame).probability
            if model.terms
            else predict(model, frame)
        )
        return np.column_stack((1 - event, event) if self._event_at else (event, 1 - event))

    def predict(self, X: Any) -> Any:
        """The likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]
