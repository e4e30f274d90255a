"""The report's account of where the indeterminate rows fall."""

from scoredesk.model.indeterminates import Indeterminates, Standing
from scoredesk.report.cells import AMOUNT, COUNT, SHARE, figure, table
from scoredesk.report.content import Bars, Block, Section
from scoredesk.sdk import BinChart, Column, Style, Table

_NAMES = {
    Standing.BAD: "Bads",
    Standing.INDETERMINATE: "Indeterminates",
    Standing.GOOD: "Goods",
    Standing.KNOWN: "Known outcomes",
}


def indeterminates_section(found: Indeterminates) -> Section:
    shares = {
        standing: Column(standing, _NAMES[standing], placing.share, Style.PERCENT)
        for standing, placing in found.placings.items()
    }
    own = shares.pop(Standing.INDETERMINATE)
    others = BinChart("Share", tuple(shares.values()))
    chart = Bars("Share of each outcome in each band", found.labels, own, others, one_scale=True)
    means, bands = indeterminate_tables(found)
    blocks: tuple[Block, ...] = means, chart, bands
    summary = "Rows that were left out of fitting, but are scored. Sealed rows are in no figure."
    return Section("Indeterminate outcomes", summary, blocks)


def indeterminate_tables(found: Indeterminates) -> tuple[Table, Table]:
    placings, is_card = found.placings, Standing.BAD in found.placings
    weighted = any((placing.weight != placing.rows).any() for placing in placings.values())
    totals = (
        (
            _NAMES[standing],
            COUNT.of(placing.rows.sum()),
            COUNT.of(round(placing.weight.sum())) if weighted else "",
            "" if placing.mean is None else AMOUNT.of(placing.mean),
        )
        for standing, placing in placings.items()
    )
    header = ("Outcome", "Rows", "Weight", "Mean score" if is_card else "Mean prediction")
    shares = [*(placing.share for placing in placings.values()), found.rate]
    bands = (
        (
            label,
            COUNT.of(placings[Standing.INDETERMINATE].rows[at]),
            *(figure(SHARE, share[at]) for share in shares),
        )
        for at, label in enumerate(found.labels)
    )
    titles = [f"Of {_NAMES[standing].lower()}" for standing in placings]
    by_band = ("Score" if is_card else "Prediction", "Indeterminate rows", *titles)
    about = (
        "Each outcome's shares add up to 100% over the bands. The indeterminate rate is the share "
        "of a band that is indeterminate."
    )
    return (
        table("By outcome", header, totals, found.verdict),
        table("By band", (*by_band, "Indeterminate rate"), bands, about),
    )
