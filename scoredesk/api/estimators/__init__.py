"""Binning and scorecards as scikit-learn estimators."""

from scoredesk.api.estimators.classifier import ScorecardClassifier
from scoredesk.api.estimators.encoder import WoeEncoder

__all__ = ["ScorecardClassifier", "WoeEncoder"]
