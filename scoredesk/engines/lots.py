"""The lots of `data/stable_hash.py`, in SQL."""

from collections.abc import Iterable

from scoredesk.data.stable_hash import PRIME, STRIDE, THOUSANDTHS_UNDER, UNITS_UNDER, salts
from scoredesk.engines.phrases import case
from scoredesk.engines.query import Query, Value


def term(query: Query, value: Value) -> str:
    """A whole number under `PRIME` for each cell, and 0 for a blank."""
    say = query.say
    if value.is_text:
        return f"COALESCE({say.md5.format(value.name)}, 0)"
    size = f"ABS({value.name})"
    scaled = [
        (f"{size} < {say.literal(THOUSANDTHS_UNDER)}", f"{size} * 1000"),
        (f"{size} < {say.literal(UNITS_UNDER)}", size),
    ]
    return f"CAST(FLOOR({case(scaled, '0')}) AS BIGINT) % {PRIME}"


def lot(query: Query, values: Iterable[Value], seed: int | str) -> str:
    """A whole number under `PRIME` for each row."""
    start, *rounds = salts(seed)
    mixed = f"CAST({start} AS BIGINT)"
    for value in values:
        mixed = f"(({mixed} * {STRIDE} + {term(query, value)}) % {PRIME})"
    for salt in rounds:
        mixed = query.named(mixed)
        mixed = f"({mixed} * {mixed} + {salt}) % {PRIME}"
    return query.named(mixed)


def is_under(query: Query, drawn: str, share: float) -> str:
    return f"{query.say.double(drawn)} / {PRIME} < {query.say.literal(share)}"
