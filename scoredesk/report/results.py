"""The report's evaluation, score bands, cut-off and stability, on the samples that are open."""

from dataclasses import replace

from scoredesk.core.model_settings import Policy, Scaling
from scoredesk.core.samples import Sample
from scoredesk.core.stability import LARGE_SHIFT, SOME_SHIFT, Shift
from scoredesk.model.bands import Diagnostics
from scoredesk.project.state import Project
from scoredesk.report.cells import AMOUNT, COUNT, DECIMAL, RATE, SHARE, figure, table
from scoredesk.report.content import Bars, Block, Bullets, Notice, Section
from scoredesk.sdk import BinChart, Column, Comparison, Style, Table, metric_rows
from scoredesk.sdk.tables import Cell


def headline(comparison: Comparison) -> Table:
    rows = [
        (entry.name, [*entry.size, *map(entry.evaluation.metric, entry.evaluation.headline)])
        for entry in comparison.entries
    ]
    return metric_rows("headline", "Performance", "Sample", rows)


def cutoff_fact(diagnostics: Diagnostics, policy: Policy) -> str:
    cutoff = diagnostics.cutoff(policy)
    approved = diagnostics.cutoffs[Sample.TRAINING].at(cutoff, policy).approval_rate
    whom = "with its rejects" if diagnostics.rejects else "whose outcomes are known"
    return (
        f"{cutoff:.12g}, {_origin(policy)}; it approves {Style.PERCENT.write(approved)} of the "
        f"training sample, {whom}"
    )


def _origin(policy: Policy) -> str:
    return "the training sample's most profitable" if policy.cutoff is None else "as chosen"


def evaluation_sections(comparison: Comparison, policy: Policy) -> list[Section]:
    first = comparison.entries[0]
    blocks: list[Block] = [*map(Notice, comparison.notices)]
    threshold, side_by_side = first.evaluation.threshold, comparison.table.transposed
    rule = ""
    if threshold and first.cutoff:
        blocks.append("These figures judge the card's own scores and their probabilities.")
        rule = f"{threshold.rule}. That is a score riskier than the cut-off, {_origin(policy)}."
    blocks.append(replace(side_by_side, header=("Metric", *side_by_side.header[1:]), help=rule))
    blocks += filter(None, [comparison.tests, *(entry.spread for entry in comparison.entries)])
    if meanings := [f"{one.title}: {one.help}" for one in first.evaluation.metrics if one.help]:
        blocks.append(Bullets("What the metrics mean", tuple(meanings)))
    by_sample = tuple(
        replace(one, title=f"{one.title}: {entry.name}")
        for entry in comparison.entries
        for one in entry.evaluation.tables
    )
    summary = "How well the model predicts, on each open sample and beside its baseline."
    marked = " A dot or an upright line marks the threshold." if threshold else ""
    sections = (
        Section("Evaluation", summary, tuple(blocks)),
        Section("Evaluation charts", f"The open samples together.{marked}", comparison.charts),
        Section("Evaluation tables", "Each open sample in detail.", by_sample),
    )
    return [section for section in sections if section.blocks]


def bands_section(project: Project, diagnostics: Diagnostics) -> Section:
    policy, blocks = project.policy, list[Block]()
    if project.scaling.population_rate is not None:
        blocks.append("Shares, rates and profit are restated to the population's event rate.")
    rates = tuple(
        Column(sample.name, sample.name.capitalize(), bands.bad_rate, Style.PERCENT)
        for sample, bands in diagnostics.bands.items()
    )
    share = Column(
        "share",
        "Share of training rows",
        next(iter(diagnostics.bands.values())).share,
        Style.PERCENT,
    )
    blocks.append(
        Bars("Event rate by score band", diagnostics.labels, share, BinChart("Event rate", rates))
    )
    for sample, bands in diagnostics.bands.items():
        rows = (
            (
                label,
                COUNT.of(bands.rows[at]),
                COUNT.of(bands.count[at]) if diagnostics.weighted else "",
                SHARE.of(bands.share[at]),
                figure(RATE, bands.bad_rate[at]),
                figure(RATE, bands.predicted_rate[at]),
            )
            for at, label in enumerate(diagnostics.labels)
        )
        header = ("Score", "Rows", "Weight", "Share", "Event rate", "Predicted")
        blocks.append(table(f"Score bands: {sample.name.capitalize()}", header, rows))
    blocks.append(_cutoff_table(diagnostics, policy, project.scaling))
    summary = "The card's scores against outcomes, in the training sample's tenths."
    return Section("Score bands and cut-off", summary, tuple(blocks))


def _cutoff_table(diagnostics: Diagnostics, policy: Policy, scaling: Scaling) -> Table:
    cutoff = diagnostics.cutoff(policy)
    decisions = {
        sample: counted.at(cutoff, policy) for sample, counted in diagnostics.cutoffs.items()
    }
    lines = (
        (
            sample.name.capitalize(),
            figure(RATE, one.approval_rate),
            COUNT.of(one.approved_rows) if diagnostics.weighted else "",
            *(figure(RATE, rate) for rate in (one.bad_rate, one.bads_declined, one.goods_declined)),
            figure(AMOUNT, one.profit_each),
        )
        for sample, one in decisions.items()
    )
    approved = ("Approved", "Approved rows", "Bad rate if approved")
    header = ("Sample", *approved, "Bads declined", "Goods declined", "Profit each")
    about = (
        f"The cut-off is {_origin(policy)}. An approved good earns {policy.gain:g}, and an "
        f"approved bad costs {policy.loss:g}. {diagnostics.whom_counted(cutoff)}"
    )
    title = f"Approving scores of {scaling.approving(f'{cutoff:.12g}')}"
    return table(title, header, lines, about.strip())


def stability_section(diagnostics: Diagnostics) -> Section:
    found = list(diagnostics.stability.values())
    summary = "How far the rows have moved from the training sample, by the PSI."
    if not found:
        alone = "No held-out sample is open, so there is none to set against the training sample."
        return Section("Stability", summary, (alone,))

    def cells(shift: Shift) -> tuple[Cell, Cell]:
        reading = f"{shift.reading} (smoothed)" if shift.smoothed.any() else shift.reading
        return DECIMAL.of(shift.psi), reading

    shifts = zip(*((one.score, *one.variables) for one in found), strict=True)
    rows = ((some[0].name, *(cell for shift in some for cell in cells(shift))) for some in shifts)
    header = ("Variable", *(title for one in found for title in (f"PSI: {one.against}", "Reading")))
    about = (
        "PSI = sum of (a - e) * ln(a / e), for shares e in training and a in the other sample. "
        f"Under {SOME_SHIFT} is stable, and from {LARGE_SHIFT} a large shift. A band that is empty "
        "on one side is kept, and smoothed."
    )
    score = found[0].score
    lines = tuple(
        Column(one.against, one.against, one.score.actual.share, Style.PERCENT) for one in found
    )
    expected = Column("training", "Training sample", score.expected.share, Style.PERCENT)
    chart = Bars(
        f"{score.name}: share in each band",
        score.labels,
        expected,
        BinChart("Share", lines),
        one_scale=True,
    )
    return Section(
        "Stability", summary, (table("Population stability index", header, rows, about), chart)
    )
