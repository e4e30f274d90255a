"""Weight of evidence as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from scoredesk.api.arguments import refuse_unused
from scoredesk.api.estimators.base import BinningEstimator, TwoClasses
from scoredesk.core.arrays import Floats


class WoeEncoder(TwoClasses, TransformerMixin, BinningEstimator):  # type: ignore[misc]
    """Replace each column by the weight of evidence, ln(good share / bad share), of its bins.

    Parameters
    ----------
    binner, max_bins, min_share, trend, min_events, min_gap, max_p_value
        As in `bin_variable`, for every column.
    binner_options : dict, optional
        The binner's own options, such as `{"criterion": "gini"}` for `best-ks`.
    special : list, or dict of lists by column
        Codes that each get a bin of their own.
    variables : dict of column name -> dict, optional
        One column's own `binner`, limits, binner options, `pins`, `special`, `order` or
        `categorical`; or its exact `cuts` or `groups`. An array's columns are x0, x1 and so on.
    event : optional
        The class that is the bad outcome. By default 1, True, "bad" and the like, or else the
        greater of the two. For a Series with a name such as `good`, it is 0 or False.
    project : Project or path, optional
        Its bins, hand edits included, are used in place of new ones, so no parameter above but
        `event` can be given. Their WoE is counted on the rows given to `fit`. Only its included
        predictors are encoded.
    weight_kind : {"sampling", "counts"}, optional
        Whether a row of weight 7 is one observation that stands for 7, or 7 observations.
        See `fit` for the default.
    face_value_columns : list of str, optional
        Columns whose numbers mean what they say, though to the model of `project` (or, in the
        classifier, to its own) they seem to be in another unit.

    Attributes
    ----------
    bins_ : dict of column name -> BinnedVariable
    project_ : Project
        The bins and the training rows, to save, export or edit. A pickle leaves out the rows.
    classes_, event_ : the two classes, and the one taken as the event
    weight_kind_ : how the weights were read, or None if there were none

    Examples
    --------
    >>> X, y = [[3]] * 100 + [[4]] * 100, [1] * 5 + [0] * 95 + [1] * 20 + [0] * 80
    >>> WoeEncoder().fit(X, y).transform([[3], [4]]).round(2).tolist()
    [[1.0], [-0.56]]
    """

    def fit(self, X: Any, y: Any, weights: Any = None, *, sample_weight: Any = None) -> Self:
        """X is (n, p), of numbers or categories, with blanks; y is (n,), of two classes.

        Unless `weight_kind` or the weights of `project` say otherwise, `weights` are sampling
        weights, of which only the ratios matter. So is `sample_weight`, if it holds fractions or
        just one value for each class. Other whole numbers there are counts, as in scikit-learn.
        """
        if self._at_face_value and self.project is None:
            refuse_unused(["face_value_columns"], "only a fitted model checks units")
        self.project_ = self._binned(X, y, weights, sample_weight)
        return self

    def transform(self, X: Any) -> Floats:
        """Shape (n, len(bins_)). A value whose bin had no training rows gets 0, with a warning."""
        rows = self._new_rows(X)
        woe = self.project_.woe(rows, list(self.bins_))
        return woe.to_numpy(np.float64, copy=True)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self, "project_")
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        derived = [name for name in self.bins_ if self.project_.project.variables[name].formula]
        plain = self.bins_.keys() - derived
        binned = [name in plain for name in OneToOneFeatureMixin.get_feature_names_out(self)]
        return np.append(names[binned], np.array(derived, dtype=object))
