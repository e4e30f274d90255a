"""What both estimators share: their parameters, and the way from X and y to a binned project."""

from collections.abc import Hashable, Mapping, Sequence, Sized
from inspect import signature
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from scoredesk.api.arguments import Location, as_frame, column_names, refuse_unused, warn_of
from scoredesk.api.estimators.kept_bins import with_kept_bins
from scoredesk.api.estimators.new_bins import with_new_bins
from scoredesk.api.estimators.training import check_in_x, read_labels
from scoredesk.api.estimators.weights import row_weights
from scoredesk.api.project import Project, as_project
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import OptionValue
from scoredesk.project.fitted_model import check_columns

_NOT_ABOUT_BINS = ("self", "event", "project", "weight_kind", "face_value_columns")


class TwoClasses:
    """What both estimators accept. It comes first among the bases, or a mixin would reset it."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class BinningEstimator(BaseEstimator):  # type: ignore[misc]
    project_: Project

    def __init__(
        self,
        binner: str = "dp",
        max_bins: int | None = None,
        min_share: float | None = None,
        trend: str = "auto",
        special: Any = (),
        event: Any = None,
        project: Project | Location | None = None,
        *,
        min_events: int = 1,
        min_gap: float | None = None,
        max_p_value: float | None = None,
        binner_options: Mapping[str, OptionValue] | None = None,
        variables: Mapping[Hashable, Mapping[str, Any]] | None = None,
        weight_kind: str | None = None,
        face_value_columns: Sequence[str] = (),
    ) -> None:
        self.binner = binner
        self.max_bins = max_bins
        self.min_share = min_share
        self.trend = trend
        self.special = special
        self.event = event
        self.project = project
        self.min_events = min_events
        self.min_gap = min_gap
        self.max_p_value = max_p_value
        self.binner_options = binner_options
        self.variables = variables
        self.weight_kind = weight_kind
        self.face_value_columns = face_value_columns

    def __getstate__(self) -> dict[str, Any]:
        """A pickled model gets passed around, and customers' rows must not go with it."""
        return {
            name: Project.of(value.project, None) if isinstance(value, Project) else value
            for name, value in super().__getstate__().items()
        }

    def _binned(self, X: Any, y: Any, weights: Any, sample_weight: Any) -> Project:
        """Also sets the fitted attributes that both estimators have, but for `project_`."""
        if hasattr(self, "project_"):
            del self.project_  # a fit that fails leaves no earlier one in force
        frame, given = self._frame(X, reset=True), self._binning_parameters()
        check_in_x(self._at_face_value, list(frame.columns))
        source = None if self.project is None else as_project(self.project).project
        known_events = source.target.events if source and source.target else ()
        labels = read_labels(y, frame, self.event, known_events)
        usual_kind = source.weight_kind if source and source.weight else None
        weighed = row_weights(weights, sample_weight, labels.places, self.weight_kind, usual_kind)
        warn_of(weighed.notices if weighed else ())
        if source is None:
            project = with_new_bins(frame, labels, weighed, given)
        else:
            refuse_unused(given, "the bins are those of `project`")
            project = with_kept_bins(frame, labels, weighed, source, self._at_face_value)
        for name in project.project.predictors:
            if failure := project.project.variables[name].failure:
                raise ScoreDeskError(f"{name!r} cannot be binned. {failure}")
        self.bins_ = {name: project[name] for name in project.project.predictors}
        self.classes_, self.event_ = labels.classes, labels.classes[labels.event_at]
        self.weight_kind_ = weighed.kind.value if weighed else None
        return project

    @property
    def _at_face_value(self) -> list[str]:
        return column_names(self.face_value_columns)

    def _binning_parameters(self) -> dict[str, Any]:
        """Those that the caller has changed from their defaults."""
        return {
            name: value
            for name, parameter in signature(BinningEstimator.__init__).parameters.items()
            if name not in _NOT_ABOUT_BINS
            and _differs(value := getattr(self, name), parameter.default)
        }

    def _new_rows(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "project_")
        return self._frame(X)

    def _frame(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        """X under the names that scikit-learn knows its columns by."""
        if hasattr(X, "columns"):
            rows = as_frame(X)
        else:
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            # A list may mix numbers and words, which NumPy would turn all into words.
            rows = pd.DataFrame(X if isinstance(X, list) else array)
        if reset and rows.empty:
            raise ScoreDeskError(f"X is empty: its shape is {rows.shape}.")
        validate_data(self, rows, reset=reset, skip_check_array=True)
        names = list(OneToOneFeatureMixin.get_feature_names_out(self))
        check_columns(names, names)
        frame: pd.DataFrame = rows.set_axis(names, axis=1)
        return frame


def _differs(value: Any, default: Any) -> bool:
    """An empty list or dict says no more than a default does."""
    if isinstance(value, Sized) and not isinstance(value, str):
        return len(value) > 0
    return value is not None and (isinstance(default, tuple) or bool(value != default))
