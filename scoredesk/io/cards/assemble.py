"""From a file's lines and the analyst's choices to a card, with all that is still open listed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code, code_name
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.model_settings import MOST_WRITTEN_DECIMALS, Scaling
from scoredesk.io.cards.choices import EVERY, CardChoices, Gets
from scoredesk.io.cards.intervals import lay_out
from scoredesk.io.cards.lines import Doubt, Draft, Line, Listing, fault
from scoredesk.io.cards.scale import decimals_for, is_riskier, scaling_for
from scoredesk.model.inherited import GivenCard, GivenVariable
from scoredesk.project.inheritance import Written
from scoredesk.project.read_options import Misread

MOST_VARIABLES, MOST_LINES, MOST_POINTS = 1_000, 2_000, 1e6
_LEFT_OPEN = {
    "blank": "The card does not say what a blank gets in {}, so such a row gets no score.",
    "unlisted": "The card does not say what an unlisted value gets in {}, so such a row gets no "
    "score.",
    "gaps": "In {}, a number between two ranges, like 34.5 between 25-34 and 35-44, gets no score.",
    "ends": "In {}, a number below the first range or above the last gets no score.",
    "closed": "In {}, neighbouring ranges share an edge.",
}
_Member = TypeVar("_Member", bound=Code)


def assemble(draft: Draft, choices: CardChoices) -> tuple[GivenCard, list[Doubt]]:
    _check_names(draft, choices)
    doubts = list(draft.doubts)
    riskier = is_riskier(draft.scale, choices, doubts)
    open_in: dict[str, list[str]] = defaultdict(list)
    variables = []
    for listing in draft.listings:
        variable, left_open = _variable(listing, choices, riskier)
        variables.append(variable)
        for option in left_open:
            open_in[option].append(listing.name)
    doubts += (_doubt(option, open_in[option], choices) for option in _LEFT_OPEN if open_in[option])
    if None not in (draft.constant, choices.constant) and draft.constant != choices.constant:
        raise Misread(f"The card has its own base points, {draft.constant:g}.", "constant")
    if choices.constant is not None:
        doubts.append(Doubt("", "constant", settled=True))
    constant = _kept(choices.constant or draft.constant or 0.0)
    given = [[one for one in each.written.points if one is not None] for each in variables]
    low, high = (constant + sum(map(end, given)) for end in (min, max))
    if max(map(abs, (low, high, constant, *(one for own in given for one in own)))) > MOST_POINTS:
        raise ScoreDeskError(f"Its points pass {MOST_POINTS:,.0f}, which is the limit.")
    decimals = decimals_for([constant, *(one for own in given for one in own)])
    plain = Scaling(decimals=decimals, higher_is_riskier=riskier, as_written=True)
    scaling = scaling_for(draft.scale, choices, plain, (low, high), doubts)
    return GivenCard(tuple(variables), constant, scaling), doubts


def _doubt(option: str, names: list[str], choices: CardChoices) -> Doubt:
    answer = getattr(choices, option)
    if isinstance(answer, Mapping):
        unanswered = [name for name in names if answer.keys().isdisjoint((name, EVERY))]
    else:
        unanswered = names if answer is None else []
    text = _LEFT_OPEN[option].format(listed(unanswered, 4))
    return Doubt(text, option, not unanswered, tuple(names))


def _check_names(draft: Draft, choices: CardChoices) -> None:
    names = [listing.name for listing in draft.listings]
    if len(names) > MOST_VARIABLES or any(len(one.lines) > MOST_LINES for one in draft.listings):
        raise ScoreDeskError(
            f"A card has at most {MOST_VARIABLES:,} variables, of {MOST_LINES:,} bins each."
        )
    for name in (*choices.blank, *choices.unlisted, *choices.categorical):
        if name not in (EVERY, *names):
            raise not_found("variable on the card called", name, names)


def _kept(points: float) -> float:
    return round(points, MOST_WRITTEN_DECIMALS) + 0.0


def _variable(
    listing: Listing, choices: CardChoices, riskier: bool
) -> tuple[GivenVariable, set[str]]:
    name, lines = listing.name, listing.lines
    blank = _only(name, [line for line in lines if line.holds.blank], "blanks")
    rest = _only(name, [line for line in lines if line.holds.other], "all other values")
    regular: Sequence[Line | None]
    if listing.numeric:
        laid = lay_out(listing, choices)
        left_open, regular = laid.left_open, [piece.line for piece in laid.pieces]
        special = _each_once(name, laid.special)
        plain = Bins(tuple(piece.range.start for piece in laid.pieces[1:]), None, tuple(special))
        extras = [*special.values(), blank]
    else:
        _each_once(name, ((level, line) for line in lines for level in line.holds.levels))
        regular = grouped = [line for line in lines if line.holds.levels]
        plain = Bins(groups=tuple(tuple(dict.fromkeys(line.holds.levels)) for line in grouped))
        left_open, extras = set() if rest else {"unlisted"}, [blank, rest]
    if blank is None:
        left_open.add("blank")
    # A line's extras join its range or group, or else share a bin of their own.
    owners, homes = list(regular), []
    for line in extras:
        home = next((at for at, one in enumerate(owners) if line and one is line), len(owners))
        owners += [line] if home == len(owners) else []
        homes.append(home)
    bins = replace(plain, homes=tuple(homes))
    points = [None if line is None else line.points for line in owners]
    stated = [one for one in points if one is not None]
    if not stated:
        raise ScoreDeskError(f"{name!r} has no points.")
    meant: dict[Gets | float, float | None] = {Gets.NONE: None}
    meant[Gets.WORST] = max(stated) if riskier else min(stated)

    def answer(given: Mapping[str, Gets | float]) -> float | None:
        said = given.get(name, given.get(EVERY, Gets.NONE))
        return meant[said] if isinstance(said, Gets) else said

    if blank is None:
        points[bins.missing_bin] = answer(choices.blank)
    meant[Gets.BLANK] = points[bins.missing_bin]
    if "unlisted" in left_open:
        points[bins.homes[-1]] = answer(choices.unlisted)
    kept = tuple(None if one is None else _kept(one) for one in points)
    codes = {at: line.reason_code for at, line in enumerate(owners) if line and line.reason_code}
    written = Written(kept, listing.best)
    return GivenVariable(name, bins, written, listing.reason_code, codes), left_open


def _only(name: str, lines: Sequence[Line], what: str) -> Line | None:
    if len(lines) > 1 and len({line.points for line in lines}) > 1:
        raise fault(name, lines[0].place, f"and {lines[-1].place} both hold {what}.")
    return lines[0] if lines else None


def _each_once(name: str, members: Iterable[tuple[_Member, Line]]) -> dict[_Member, Line]:
    found: dict[_Member, Line] = {}
    for member, line in members:
        if found.setdefault(member, line) is not line:
            what = f"and {line.place} both hold {code_name(member)!r}."
            raise fault(name, found[member].place, what)
    return found
