"""The reason codes of a card, as a table."""

from scoredesk.core.reasons import ReasonCodes
from scoredesk.model.card import Scorecard
from scoredesk.model.reasons import CardReasons
from scoredesk.report.cells import table
from scoredesk.report.content import Section

SHARED_CODES = (
    "A reason is given as its code. Variables and bins that share a code are one reason, and the "
    "points that they lose add up."
)


def reason_sections(card: Scorecard, codes: ReasonCodes) -> list[Section]:
    """None for a card whose reasons are its variables' names."""
    reasons, names = CardReasons(card, codes), card.names
    if not any(one.variable in names for one in codes.coded):
        return []
    rows = []
    for one, line in zip(reasons.card.characteristics, reasons.by_bin, strict=True):
        usual = codes.own(one.name) or one.name
        own = [(one.bins.full_label(at), code) for at, code in enumerate(line) if code != usual]
        if usual in line:
            own.append(("Any other" if own else "All", usual))
        rows += [(one.name, bin, code, codes.wordings.get(code, "")) for bin, code in own]
    note = " ".join([SHARED_CODES, *reasons.notices])
    listed = table("", ("Variable", "Bins", "Code", "Wording"), rows, note)
    return [Section("Reason codes", "The words in which a score is explained.", (listed,))]
