"""All that a plugin imports."""

from scoredesk.core.arrays import Bools, Floats, Ints, ratio, read_only
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.classes import OrderedClasses
from scoredesk.core.decimals import shortest_decimal, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Trend
from scoredesk.core.outcome import Outcome
from scoredesk.core.sorting import running_totals, sorted_rows
from scoredesk.core.target import Kind
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.warming import without_waiting
from scoredesk.sdk.bin_view import BinChart, BinView
from scoredesk.sdk.binner import PROVEN, Binner, Proposal
from scoredesk.sdk.charts import Axis, Chart, Heat, Mark, Marker, Series
from scoredesk.sdk.comparison import Comparison, Entry
from scoredesk.sdk.evaluation import Evaluation, Predictions, Rating, Threshold
from scoredesk.sdk.evaluator import Evaluator
from scoredesk.sdk.figures import Column, Figure, Metric, Statistic, Style
from scoredesk.sdk.hookspecs import hookimpl
from scoredesk.sdk.options import Option, Payoff
from scoredesk.sdk.problem import Problem
from scoredesk.sdk.recurrence import best_among, keeps_limits, most_positions
from scoredesk.sdk.short_cuts import with_short_cuts
from scoredesk.sdk.tables import Table, column_rows, metric_rows
from scoredesk.sdk.trends import best_over_trends, candidate_trends

# The name by which the manual for plugins knows it.
Tally = BinStats

__all__ = [
    "PROVEN",
    "Axis",
    "BinChart",
    "BinStats",
    "BinView",
    "Binner",
    "Bools",
    "Chart",
    "Column",
    "Comparison",
    "Entry",
    "Evaluation",
    "Evaluator",
    "Figure",
    "Floats",
    "Heat",
    "Ints",
    "Kind",
    "Mark",
    "Marker",
    "Metric",
    "Option",
    "OrderedClasses",
    "Outcome",
    "Payoff",
    "Predictions",
    "Problem",
    "Proposal",
    "Rating",
    "ScoreDeskError",
    "Series",
    "Statistic",
    "Style",
    "Table",
    "Tally",
    "Threshold",
    "Trend",
    "best_among",
    "best_over_trends",
    "candidate_trends",
    "column_rows",
    "hookimpl",
    "keeps_limits",
    "kernel",
    "metric_rows",
    "most_positions",
    "ratio",
    "read_only",
    "running_totals",
    "shortest_decimal",
    "sorted_rows",
    "with_short_cuts",
    "without_waiting",
    "write_number",
]
