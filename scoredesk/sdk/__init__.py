"""All that a plugin imports."""

from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.jit import kernel
from scoredesk.core.limits import Trend
from scoredesk.core.tally import Tally
from scoredesk.core.target import Kind
from scoredesk.sdk.bin_view import BinChart, BinView
from scoredesk.sdk.binner import Binner, Proposal
from scoredesk.sdk.evaluator import Evaluator
from scoredesk.sdk.figures import Column, Metric, Style
from scoredesk.sdk.hookspecs import hookimpl
from scoredesk.sdk.options import Option
from scoredesk.sdk.problem import Problem
from scoredesk.sdk.trends import best_over_trends, candidate_trends

__all__ = [
    "BinChart",
    "BinView",
    "Binner",
    "Bools",
    "Column",
    "Evaluator",
    "Floats",
    "Ints",
    "Kind",
    "Metric",
    "Option",
    "Problem",
    "Proposal",
    "ScoreDeskError",
    "Style",
    "Tally",
    "Trend",
    "best_over_trends",
    "candidate_trends",
    "hookimpl",
    "kernel",
    "ratio",
]
