"""Conformance checks for the authors of plugins. Each raises AssertionError with what is wrong."""

from scoredesk.testing.binners import check_binner
from scoredesk.testing.evaluators import check_evaluator

__all__ = ["check_binner", "check_evaluator"]
