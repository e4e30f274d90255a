"""How each engine says the few things that counting needs, beyond those of the SQL export."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot import exp

from scoredesk.data.stable_hash import HEX_DIGITS
from scoredesk.exports.number_formats import NUMERAL
from scoredesk.exports.sql_dialects import SPOKEN
from scoredesk.exports.sql_text import postgres_name
from scoredesk.exports.steps.sql_forms import FORMS

_MD5 = f"SUBSTR(MD5({{0}}), 1, {HEX_DIGITS})"
_FINITE_DATE = "CASE WHEN ISFINITE({0}) THEN CAST({0} AS TIMESTAMP) END"
_DAYS = "CASE WHEN ISFINITE({0}) THEN CAST({0} AS DATE) - DATE '1970-01-01' END"


@dataclass(frozen=True)
class Phrases:
    """In each form, `{0}` is a column or an expression.

    `numeral` is null for text that is no number, `md5` is the whole number of a digest's first
    digits, and `checksum` is a quicker one that need only be the same on the same engine.
    """

    dialect: str
    numeral: str
    md5: str
    checksum: str
    stamp: str = _FINITE_DATE
    days: str = _DAYS
    float32: str = "REAL"
    random: str = "RANDOM()"

    def name(self, *parts: str) -> str:
        if self.dialect == "postgres":
            return ".".join(map(postgres_name, parts))
        return ".".join(exp.to_identifier(one, quoted=True).sql(self.dialect) for one in parts)

    def literal(self, value: float | str | None) -> str:
        """A number is a 64-bit float, and a NaN is null."""
        if isinstance(value, str):
            return SPOKEN[self.dialect].literal(value)
        if value is None or math.isnan(value):
            return self.double("NULL")
        return self.double(f"'{repr(float(value)).replace('inf', 'Infinity')}'")

    def among(self, subject: str, values: Iterable[float | str]) -> str:
        return f"{subject} IN ({', '.join(map(self.literal, values))})"

    def double(self, number: str) -> str:
        return f"CAST({number} AS {FORMS[self.dialect].double})"

    def text(self, column: str) -> str:
        return SPOKEN[self.dialect].text.format(column)

    def floor(self, number: str) -> str:
        return FORMS[self.dialect].floor.format(number)

    @property
    def fence(self) -> str:
        return FORMS[self.dialect].fence


def case(branches: Iterable[tuple[str, str]], otherwise: str = "NULL") -> str:
    whens = "".join(f"WHEN {test} THEN {value} " for test, value in branches)
    return f"CASE {whens}ELSE {otherwise} END" if whens else otherwise


PHRASES = {
    "duckdb": Phrases(
        "duckdb",
        # DuckDB would take 1_000 for a number.
        "CASE WHEN NOT CONTAINS({0}, '_') THEN TRY_CAST({0} AS DOUBLE) END",
        f"CAST('0x' || {_MD5} AS BIGINT)",
        "HASH({0}) % 2147483647",
    ),
    "postgres": Phrases(
        "postgres",
        # A larger power of ten would be an error.
        f"CASE WHEN {{0}} ~ '{NUMERAL.replace('[0-9]+)?', '[0-9][0-9]?)?')}' "
        "THEN CAST({0} AS FLOAT8) END",
        f"CAST(CAST('x' || {_MD5} AS BIT({4 * HEX_DIGITS})) AS BIGINT)",
        "HASHTEXT({0})",
    ),
    "spark": Phrases(
        "spark",
        # Spark would take 5d and 5f for numbers.
        f"CASE WHEN {{0}} RLIKE '{NUMERAL}' THEN TRY_CAST({{0}} AS DOUBLE) END",
        f"CAST(CONV({_MD5}, 16, 10) AS BIGINT)",
        "HASH({0})",
        stamp="CAST({0} AS TIMESTAMP_NTZ)",
        days="UNIX_DATE(CAST({0} AS DATE))",
        float32="FLOAT",
        random="RAND()",
    ),
}
