"""The monitoring report."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from importlib import metadata

from scoredesk.core.errors import listed
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.judge import BREACH_P, WATCH_P
from scoredesk.evaluation.monitoring.results import Measure, Monitored, Period
from scoredesk.project.candidates import standing_of
from scoredesk.project.state import Project
from scoredesk.report.content import Block, Bullets, Facts, Notice, Report, Section
from scoredesk.report.data import data_name
from scoredesk.report.monitoring import charts, tables, wording
from scoredesk.report.monitoring.figures import (
    POWERS,
    Line,
    bound_lines,
    outcome_lines,
    stability_lines,
    variable_lines,
)
from scoredesk.sdk import Table
from scoredesk.sdk.tables import Cell

_PERIODS_ACROSS = 8
_COLOURS = (
    "A breach is bold on red, and a figure to watch is on amber. One in grey italics could be "
    "chance, or rests on immature outcomes."
)


def monitoring_report(project: Project, found: Monitored) -> Report:
    version, now = metadata.version("scoredesk"), datetime.now().astimezone()
    made = f"Made by ScoreDesk {version} on {now:%Y-%m-%d at %H:%M %z}."
    sections = [_summary(project, found), _stability(found)]
    sections += [_outcomes(found)] if found.whole.known else []
    sections += [_variables(found), _bands(found), _method(found), _every_bin(found)]
    assert project.target is not None
    title = project.document.title or project.target.column
    return Report(f"Monitoring report: {title}", made, tuple(sections))


def findings_table(found: Monitored) -> Table:
    rows = ((f.subject, wording.LEVELS[f.check.level], f.text) for f in wording.findings(found))
    return Table("findings", "What has moved", ("Figure", "Status", "Finding"), tuple(rows))


def glance_table(found: Monitored) -> Table:
    psis = [variable_lines(found, at)[0] for at in range(len(found.whole.variables))]

    def worst(period: Period) -> Cell:
        return max(psis, key=lambda line: line.value(period) or 0).metric(found, period)

    every = *stability_lines(found), *outcome_lines(found)
    lines = [line for line in every if line.measure or line.figure.key in ("rows", "actual", "ks")]
    table = tables.by_period(found, "At a glance", lines, _COLOURS)
    periods = [("", "–"), *((wording.LEVELS[found.level_of(p)], worst(p)) for p in found.columns)]
    pairs = zip(table.rows, periods, strict=True)
    rows = ((row[0], level, *row[1:], psi) for row, (level, psi) in pairs)
    header = "Period", "Status", *table.header[1:], "Top variable PSI"
    return replace(table, header=header, rows=tuple(rows))


def _summary(project: Project, found: Monitored) -> Section:
    facts = {
        "Verdict": wording.verdict(found),
        "Model": standing_of(project) if len(project.candidates) > 1 else project.model_name,
        "Monitored": wording.scope(found),
        "From": ", ".join(found.sources),
        "Against": f"the {found.training.rows:,} training rows of {data_name(project)}",
    }
    if found.training.approval is not None:
        facts["Cut-off"] = f"scores of {project.scaling.approving(f'{project.policy.cutoff:g}')}"
    blocks: list[Block] = [Facts(tuple(facts.items()))]
    blocks += [findings_table(found)] if found.alarms else []
    blocks += [glance_table(found), *map(Notice, wording.notes_of(found))]
    return Section("Summary", "", tuple(blocks))


def _trends(found: Monitored, lines: list[Line]) -> list[Block]:
    return [charts.trend_chart(found, one) for one in lines] if len(found.periods) > 1 else []


def _stability(found: Monitored) -> Section:
    lines = stability_lines(found)
    drawn = [one for one in lines if one.figure.key not in ("weight", "unscored")]
    blocks = tables.by_period(found, "", lines), *_trends(found, drawn)
    return Section("Stability", "Every row counts here, with an outcome or without.", blocks)


def _outcomes(found: Monitored) -> Section:
    known, *lines = outcome_lines(found)
    powers = [one for one in lines if one.figure.key in POWERS]
    rates = [one for one in lines if one.figure.key not in POWERS]
    bounded = [each for one in powers for each in (one, *bound_lines(one.figure.key))]
    drawn = [one for one in lines if one.figure.key != "expected"]
    blocks = (
        tables.by_period(found, "Power, with 95% intervals", [known, *bounded]),
        tables.by_period(found, "Actual against expected", rates),
        *_trends(found, drawn),
    )
    return Section("Performance", "Of the rows that have an outcome.", blocks)


def _variables(found: Monitored) -> Section:
    blocks: list[Block] = [wording.cause_of_shift(found, found.whole)]
    if len(found.periods) == 1:
        blocks.append(tables.variables_table(found, found.whole))
    else:
        blocks += _grids(found)
    blocks += [f"Unseen in {name}: such as {listed(some)}." for name, some in found.unseen.items()]
    parts = (_variable(found, at) for at in range(len(found.whole.variables)))
    return Section("Variables", "What lies behind the score.", tuple(blocks), tuple(parts))


def _grids(found: Monitored) -> Iterator[Table]:
    columns = found.columns
    parts = -(-len(columns) // _PERIODS_ACROSS)
    step = -(-len(columns) // parts)
    for line in variable_lines(found, 0):
        for at in range(0, len(columns), step):
            table = tables.across_periods(found, line.figure.key, columns[at : at + step])
            pairs = zip(table.rows, table.values, strict=True)
            # Most variables have no blank and no unseen value.
            rows = tuple(row for row, values in pairs if any(values[1:]))
            if rows:
                more = replace(table, title=f"{table.title}, continued", help="")
                yield replace(more if at else table, rows=rows)


def _detailed(found: Monitored, name: str) -> list[Period]:
    """The whole, the latest period, and any in which a variable is in breach of its limits."""
    flagged = [one.check.period for one in wording.findings(found) if one.check.variable == name]
    wanted = {found.periods[-1].label, found.whole.label, *flagged}
    return [one for one in reversed(found.columns) if one.label in wanted]


def _variable(found: Monitored, at: int) -> Section:
    whole, blocks = found.whole.variables[at], list[Block]()
    for period in _detailed(found, whole.name):
        one = period.variables[at]
        blocks.append(tables.whole_table(found, period.label, "Bin", one.shift, one.outturn, one))
    drawn: list[Block] = [charts.shares_chart("Bin", whole.shift, found.whole.label)]
    drawn += _trends(found, variable_lines(found, at)[:1])
    check = found.check(found.whole, Measure.VARIABLE_PSI, whole.name)
    assert check is not None
    return Section(whole.name, wording.describe(found, check), (*drawn, *blocks))


def _bands(found: Monitored) -> Section:
    blocks: list[Block] = []
    for period in reversed(found.columns):
        for heading, (shift, outturn) in tables.groups_of(found, period).items():
            if period is found.whole:
                blocks.append(charts.shares_chart(heading, shift, period.label))
                if outturn is not None:
                    blocks.append(charts.outturn_chart(found, heading, shift, outturn))
            title = f"{period.label}, by {heading.lower()}"
            title += " (immature)" if period.known and not period.mature else ""
            blocks.append(tables.whole_table(found, title, heading, shift, outturn))
    title = "Bands and grades" if found.whole.grades else "Bands"
    return Section(title, "The training sample's bands, in each period.", tuple(blocks))


def _every_bin(found: Monitored) -> Section:
    each = [
        (period.label, one.name, tables.whole_table(found, "", "Bin", one.shift, one.outturn, one))
        for period in found.columns
        for one in period.variables
    ]
    header = max((table.header for *_, table in each), key=len)
    rows = (
        (period, name, *row, *["–"] * (len(header) - len(row)))
        for period, name, table in each
        for row in table.rows
    )
    table = Table("bins", "", ("Period", "Variable", *header), tuple(rows))
    return Section("Every bin", "Each bin in each period, as one table.", (table,), printable=False)


def _method(found: Monitored) -> Section:
    settings, used = found.settings, {one.measure for one in found.checks.values()}
    rows = (
        (title, *wording.write_limit(measure, getattr(settings.limits, measure)), meaning)
        for measure, (title, meaning) in wording.limit_names(found.kind).items()
        if measure in used
    )
    limits = Table("limits", "Limits", ("Figure", "Watch", "Breach", "Meaning"), tuple(rows))
    aged = f", and it is {settings.outcome_months} months old" if settings.outcome_months else ""
    rules = [
        "Every period is set against the training sample. A model's power on its own training "
        "rows is somewhat too good, so that of any open held-out rows is used in its place.",
        "A figure past its limit raises an alarm only if chance is unlikely to explain it: at "
        f"{WATCH_P:.0%} to be watched and {BREACH_P:.1%} for a breach, over all the checks of "
        "its kind together.",
        f"A period is mature once it has {settings.min_known:.0%} of the usual share of "
        f"outcomes{aged}. Until then, its outcomes raise no alarm.",
    ]
    if found.kind is Kind.BINARY:
        rules += [
            "Fewer bads than expected are at most to be watched. The binomial and Jeffreys tests "
            "are one-sided: a small p-value means more bads than expected.",
            "The Gini's interval is DeLong's. That of KS is the normal one for the gap at the "
            "score where it is widest.",
        ]
    return Section("Method", "How to read this report.", (limits, Bullets("", tuple(rules))))
