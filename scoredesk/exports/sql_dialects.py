"""How each database says the few things that a card's query needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from scoredesk.exports import sql_text

_Literal: TypeAlias = Callable[[str], str]

ORACLE_NAN = "BINARY_DOUBLE_NAN"
_NAN = "{0} = CAST('NaN' AS DOUBLE)"


def _by_regex(form: str, text: str, patterns: Sequence[str], literal: _Literal) -> str:
    return form.format(text, literal("|".join(patterns)))


def _by_wildcards(
    operator: str, anything: str, text: str, patterns: Sequence[str], literal: _Literal
) -> str:
    starts = (one[1:] if one.startswith("^") else anything + one for one in patterns)
    whole = (one[:-1] if one.endswith("$") else one + anything for one in starts)
    return " OR ".join(f"{text} {operator} {literal(one)}" for one in whole)


@dataclass(frozen=True)
class Dialect:
    """In each form, `{0}` is a column, or an expression made from one.

    `text` is a cell of any type as text, and `collation` makes it compare exactly. `search` looks
    for patterns in a text. `to_number` takes a numeral. Where a number does not survive the way
    through text, it takes a column too, and `exact_text` is False. `not_numeral` is for databases
    without regular expressions, or whose numerals follow the session's language.

    `named` gives the expression `{1}` the name `amount` within `{0}`. It is None where a subquery
    cannot see the row, or would put the rows in another order. `seconds` takes the text of an
    interval, in the databases that write one as `3 days 12:00:00`.
    """

    literal: _Literal
    text: str
    search: Callable[[str, Sequence[str], _Literal], str]
    to_number: str
    is_text: str
    is_nan: str | None
    exact_text: bool = True
    collation: str = ""
    not_numeral: str | None = None
    trim: str = "TRIM({0})"
    join: str = "{0} || {1}"
    is_null: str = "{0} IS NULL"
    clean_number: str = "{0}"
    named: str | None = None
    seconds: str | None = None

    def holds(self, text: str, patterns: Sequence[str]) -> str:
        """The test of whether a text holds any of the patterns."""
        return self.search(text, patterns, self.literal)


_NAMED = "(SELECT {0} FROM (SELECT {1} AS amount) AS cell)"
_ORACLE_NUMBER = "CAST({0} AS BINARY_DOUBLE DEFAULT NULL ON CONVERSION ERROR)"

SPOKEN = {
    "sqlite": Dialect(
        sql_text.for_sqlite,
        "CAST({0} AS TEXT)",
        partial(_by_wildcards, "GLOB", "*"),
        "CAST({0} AS REAL)",
        "TYPEOF({0}) = 'text'",
        "{0} IN ('', 'NaN', 'nan')",
        exact_text=False,
        # Beside a number, text counts as a number only if all of it is one.
        not_numeral="CAST({0} AS NUMERIC) <> {0}",
        # SQLite imports a CSV file as text, and would then put 9 above 10.
        clean_number="CAST({0} AS REAL)",
        named=_NAMED,
    ),
    "duckdb": Dialect(
        sql_text.with_chr,
        "CAST({0} AS TEXT)",
        partial(_by_regex, "REGEXP_MATCHES({0}, {1})"),
        "TRY_CAST({0} AS DOUBLE)",
        "TYPEOF({0}) = 'VARCHAR'",
        _NAN,
        # DuckDB writes 360 days from pandas as a year, which EPOCH takes for 365.25.
        seconds="(EPOCH({0}::INTERVAL) - YEAR({0}::INTERVAL) * 453600)",
    ),
    "postgres": Dialect(
        sql_text.for_postgres,
        "{0}::text",
        partial(_by_regex, "{0} ~ {1}"),
        "CAST({0} AS FLOAT8)",
        "JSON_TYPEOF(TO_JSON({0})) = 'string'",
        "{0} = CAST('NaN' AS FLOAT8)",
        collation=' COLLATE "C"',  # in a Turkish one, the lower case of I is not i
        seconds="CAST(EXTRACT(EPOCH FROM CAST({0} AS INTERVAL)) AS FLOAT8)",
        named=_NAMED,
    ),
    "mysql": Dialect(
        sql_text.for_mysql,
        "CAST({0} AS CHAR CHARACTER SET utf8mb4)",
        partial(_by_regex, "{0} REGEXP {1}"),
        "CAST({0} AS DOUBLE)",
        "CHARSET({0}) <> 'binary'",
        "CAST({0} AS CHAR) IN ('', 'NaN', 'nan')",
        collation=" COLLATE utf8mb4_bin",
        join="CONCAT({0}, {1})",
    ),
    "tsql": Dialect(
        sql_text.for_tsql,
        "CAST({0} AS NVARCHAR(4000))",
        partial(_by_wildcards, "LIKE", "%"),
        "TRY_CAST({0} AS FLOAT)",
        # ISNULL gives the column's own type, and only text keeps a plus sign.
        "CONCAT(ISNULL(NULLIF({0}, {0}), '+0'), '') = '+0'",
        None,
        exact_text=False,
        # It would take empty text for 0.
        not_numeral="TRY_CAST({0} AS FLOAT) IS NULL OR CONCAT({0}, '') NOT LIKE '%[0-9]%'",
        collation=" COLLATE Latin1_General_BIN2",
        trim="LTRIM(RTRIM({0}))",
        join="CONCAT({0}, {1})",
        named=_NAMED,
    ),
    "oracle": Dialect(
        sql_text.for_oracle,
        "TO_NCHAR({0})",
        partial(_by_regex, "REGEXP_LIKE({0}, {1})"),
        _ORACLE_NUMBER,
        "REGEXP_LIKE(DUMP({0}), '^Typ=(1|96) ')",
        f"{{0}} = {ORACLE_NAN}",
        exact_text=False,
        not_numeral=f"COALESCE({_ORACLE_NUMBER}, {ORACLE_NAN}) = {ORACLE_NAN}",
        is_null="TRIM(TO_NCHAR({0})) IS NULL",  # Oracle has no empty text
        named="(SELECT {0} FROM (SELECT {1} AS amount FROM DUAL) cell)",
    ),
    "spark": Dialect(
        sql_text.with_backslashes,
        "CAST({0} AS STRING)",
        partial(_by_regex, "{0} RLIKE {1}"),
        "TRY_CAST({0} AS DOUBLE)",
        "TYPEOF({0}) = 'string'",
        _NAN,
    ),
    "snowflake": Dialect(
        sql_text.with_chr,
        "CAST({0} AS VARCHAR)",
        partial(_by_regex, "REGEXP_COUNT({0}, {1}) > 0"),
        "CAST({0} AS DOUBLE)",
        "IS_VARCHAR(TO_VARIANT({0}))",
        _NAN,
        exact_text=False,
    ),
    "bigquery": Dialect(
        sql_text.with_backslashes,
        "CAST({0} AS STRING)",
        partial(_by_regex, "REGEXP_CONTAINS({0}, {1})"),
        "SAFE_CAST({0} AS FLOAT64)",
        "TYPEOF({0}) = 'STRING'",
        "IS_NAN({0})",
    ),
}
