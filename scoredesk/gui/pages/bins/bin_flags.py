"""How the bin table words a bin's flags: in a word, in a mark where it is narrow, and in full."""

from collections.abc import Mapping, Sequence

from scoredesk.core.binning import Binning, Flag
from scoredesk.core.overrides import FIGURE_NAMES
from scoredesk.sdk import Style

# The gravest first.
WORDS = {
    Flag.OVERRIDDEN: "by hand",
    Flag.FALLBACK: "by rule",
    Flag.EMPTY: "empty",
    Flag.PURE: "pure",
    Flag.AGAINST_TREND: "trend",
    Flag.FEW_EVENTS: "events",
    Flag.SMALL: "small",
    Flag.THIN: "thin",
}
MARKS = dict.fromkeys(WORDS, "!") | {Flag.OVERRIDDEN: "✎", Flag.FALLBACK: "§"}


def gravest(flags: Sequence[Flag], words: Mapping[Flag, str], *, counted: bool) -> str:
    if not flags:
        return ""
    first = next(flag for flag in words if flag in flags)
    # What is decided for a bin answers whatever else is wrong with it.
    alone = len(flags) == 1 or first in (Flag.OVERRIDDEN, Flag.FALLBACK)
    return f"{words[first]} +{len(flags) - 1}" if counted and not alone else words[first]


def decision(binning: Binning, index: int) -> str:
    override = binning.decided[index]
    how = "by hand" if override in binning.overrides else "by the project's fallbacks"
    figure, to = FIGURE_NAMES[binning.tally.kind], override.in_words(binning.bins)[:200]
    return f"Its {figure} is set {how} to {to}. {override.reason}".strip()


def explain(binning: Binning, index: int, flag: Flag) -> str:
    if flag in (Flag.OVERRIDDEN, Flag.FALLBACK):
        return decision(binning, index)
    neutral = "" if index in binning.decided else ", so it scores as neutral"
    return {
        Flag.EMPTY: f"No training row falls here{neutral}.",
        Flag.SMALL: f"Under the min bin size, {Style.PERCENT.write(binning.min_share)}.",
        Flag.THIN: f"Under {Style.PERCENT.write(binning.min_share)} of the rows, so the model "
        "may take a figure nearer to neutral than the one observed.",
        Flag.FEW_EVENTS: f"Fewer than {binning.method.limits.min_events:,} events.",
        Flag.PURE: "Only one class. One average row is added to keep its WoE finite.",
        Flag.AGAINST_TREND: f"The step into this bin breaks the {binning.trend} trend.",
    }[flag]
