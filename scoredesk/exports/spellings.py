"""The texts that exported code must list for a variable, each with the bin that ScoreDesk gives."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from scoredesk.core.words import ASCII_LOWER, TRUTHS
from scoredesk.exports.inputs import Input
from scoredesk.exports.number_formats import DIGIT

_ASCII_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_INFINITIES = ("inf", "+inf", "infinity", "-inf", "-infinity")


@dataclass(frozen=True)
class Spellings:
    """`exact` texts come first. The others match in any case of A to Z, within any spaces.

    Among numbers, `words` are those that cannot be taken for one, so that code may try them last.
    """

    exact: dict[str, int] = field(default_factory=dict)
    folded: dict[str, int] = field(default_factory=dict)
    words: dict[str, int] = field(default_factory=dict)


def texts_to_try(one: Input) -> list[str]:
    """All that the column is known to hold besides numbers, the card's own levels first."""
    rule = one.rule
    # Some databases change the case of A to Z alone.
    cased = [form for level in one.named for form in (level, level.lower(), level.upper())]
    texts = [*cased, *rule.spellings, *rule.schema.lookalikes, *rule.blanks, *one.words]
    if rule.numbers:
        texts += [*rule.schema.label_codes, *_INFINITIES]
    if rule.flag:
        texts += TRUTHS
    return list(dict.fromkeys(texts))


def spellings(one: Input) -> Spellings:
    texts = texts_to_try(one)
    keys = list(dict.fromkeys(map(_folded, texts)))
    # Among levels that differ only in case, such as Rent and rent, the two may disagree.
    homes = one.bins_of([*(f" {key} " for key in keys), *map(shouted, keys)]).tolist()
    folded = _unambiguous(zip(keys * 2, homes, strict=True))
    exact = {
        text: home
        for text, home in zip(texts, one.bins_of(texts).tolist(), strict=True)
        if home != folded.get(_folded(text), _unlisted_bin(one, text))
    }
    named = set(map(_folded, one.named))
    needed = {
        key: home for key, home in folded.items() if key in named or home != _unlisted_bin(one, key)
    }
    if not one.rule.numbers:
        return Spellings(exact, needed)
    lower, upper = (
        one.format.unread(pa.array(forms, pa.string())).to_pylist()
        for forms in (list(needed), list(map(shouted, needed)))
    )
    words = {
        key: needed[key] for key, *unread in zip(needed, lower, upper, strict=True) if all(unread)
    }
    return Spellings(exact, {key: needed[key] for key in needed if key not in words}, words)


def shouted(text: str) -> str:
    """With A to Z in capitals, between spaces."""
    return f" {text.translate(_ASCII_UPPER)} "


def _folded(text: str) -> str:
    return text.strip(" ").translate(ASCII_LOWER)


def _unlisted_bin(one: Input, text: str) -> int | None:
    """Where the code puts a text that it does not list. None if it would try to read a number."""
    bins = one.bins
    if not one.rule.numbers:
        return bins.homes[-1]
    return None if re.search(DIGIT, text) else bins.missing_bin


def _unambiguous(homes: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Without those that an engine which folds more than A to Z could take for one another."""
    alike = defaultdict[str, list[tuple[str, int]]](list)
    for key, home in homes:
        # Python gives the lower case of a Turkish İ a dot of its own, which databases do not.
        alike[key.strip().upper().casefold().replace("\u0307", "")].append((key, home))
    agreed = (group for group in alike.values() if len({home for _, home in group}) == 1)
    return {key: home for group in agreed for key, home in group}
