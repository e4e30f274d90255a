"""How each database says the steps, and how it gives them names."""

from dataclasses import dataclass
from enum import Enum, auto


class Shape(Enum):
    LATERAL = auto()  # each stage is joined to the row
    SUBQUERY = auto()  # the stages are inside the score's own subquery
    STACKED = auto()  # each stage selects from the one before


@dataclass(frozen=True)
class Forms:
    """`stage` is one in the dialect's `shape`: `{0}` is its columns, and `{1}` its name.

    A `fence` stops the planner from writing each name out again wherever it is used, which takes
    exponential time. `without` drops columns from a star. `number` makes a numeral a 64-bit float.
    Where `pads`, text is compared as if spaces followed it. `greatest` has the form of a list,
    and of each value in it.
    """

    shape: Shape
    double: str = "DOUBLE"
    stage: str = ""
    fence: str = ""
    without: str | None = None
    most_stages: int | None = None
    number: str | None = None
    text: str = "{0}"
    whole: str = "INTEGER"
    date_text: str | None = None
    ln: str = "LN({0})"
    floor: str = "FLOOR({0})"
    length: str = "LENGTH({0})"
    part: str = "SUBSTR({0}, {1}, {2})"
    last: str = "RIGHT({0}, {1})"
    place: str = "INSTR({0}, {1})"
    lower: str | None = "TRANSLATE({0}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')"
    upper: str | None = "TRANSLATE({0}, 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ')"
    pads: bool = False
    greatest: tuple[str, str] = ("GREATEST({0})", "{0}")


_WHOLE_FLOOR = "CAST(FLOOR({0}) AS DOUBLE)"

FORMS = {
    "sqlite": Forms(
        Shape.SUBQUERY,
        "REAL",
        fence="LIMIT -1 OFFSET 0",
        last="SUBSTR({0}, -{1})",
        lower="LOWER({0})",
        upper="UPPER({0})",
        greatest=("MAX({0})", "{0}"),
    ),
    "duckdb": Forms(Shape.STACKED, without="EXCLUDE"),
    "postgres": Forms(
        Shape.LATERAL,
        "FLOAT8",
        stage="CROSS JOIN LATERAL (SELECT{0}) {1}",
        fence="OFFSET 0",
        number="{0}::float8",
        date_text="(TO_JSON({0}) #>> '{{}}')",  # whatever the session's DateStyle
        place="STRPOS({0}, {1})",
    ),
    # MariaDB has no LATERAL, and neither it nor MySQL can drop a column from a star.
    "mysql": Forms(
        Shape.STACKED,
        fence="LIMIT 18446744073709551615",
        most_stages=60,
        whole="SIGNED",
        floor=_WHOLE_FLOOR,
        length="CHAR_LENGTH({0})",
        lower=None,
        upper=None,
        pads=True,
    ),
    "tsql": Forms(
        Shape.LATERAL,
        "FLOAT",
        stage="CROSS APPLY (SELECT{0}) {1}",
        date_text="CONVERT(NVARCHAR(4000), {0}, 126)",
        ln="LOG({0})",
        length="LEN(REPLACE({0}, N' ', N'.'))",  # LEN leaves out spaces at the end
        part="SUBSTRING({0}, {1}, {2})",
        place="CHARINDEX({1}, {0})",
        greatest=("(SELECT MAX(amount) FROM (VALUES{0}) AS amounts (amount))", "({0})"),
        lower=None,
        upper=None,
        pads=True,
    ),
    "oracle": Forms(
        Shape.LATERAL,
        "BINARY_DOUBLE",
        stage="CROSS APPLY (SELECT /*+ NO_MERGE */{0} FROM DUAL) {1}",
        number="CAST({0} AS BINARY_DOUBLE)",
        text="TO_NCHAR({0})",
        last="SUBSTR({0}, GREATEST(LENGTH({0}) - {1} + 1, 1))",
    ),
    "spark": Forms(Shape.LATERAL, stage="CROSS JOIN LATERAL (SELECT{0}) {1}", floor=_WHOLE_FLOOR),
    "snowflake": Forms(
        Shape.STACKED, without="EXCLUDE", number="{0}::double", place="CHARINDEX({1}, {0})"
    ),
    "bigquery": Forms(Shape.STACKED, "FLOAT64", without="EXCEPT", place="STRPOS({0}, {1})"),
}
