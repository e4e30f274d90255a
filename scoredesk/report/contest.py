"""The report's comparison of the project's models, with one another and with incumbents."""

from scoredesk.evaluation.contest.verdict import Verdict
from scoredesk.report.content import Block, Bullets, Section


def contest_section(verdict: Verdict) -> Section:
    standings = verdict.standings
    blocks: list[Block] = [standings.table]
    if standings.tests.rows:
        blocks.append(standings.tests)
    if verdict.notes:
        blocks.append(Bullets("Notes on the comparison", verdict.notes))
    for swaps in verdict.swap_sets:
        blocks += [swaps.table, swaps.chart]
    blocks += [table for table in verdict.differences if table.rows]
    summary = "The champion beside the other models and any incumbent, on the same rows."
    return Section("Comparison", summary, tuple(blocks))
