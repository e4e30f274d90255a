"""The flags that give columns their roles and types."""

import csv
import re
from argparse import ArgumentParser
from functools import partial

from scoredesk.core.codes import Code, read_codes


def add_column_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument
    repeatable = partial(add, action="append", default=[], metavar="COL")
    add("--weight", metavar="COL")
    add(
        "--weight-kind",
        choices=["sampling", "counts"],
        help="whether a weight of 7 is one row that stands for 7 (the default), or 7 rows",
    )
    add("--group", metavar="COL", help="keep rows that share its value in one sample and fold")
    repeatable("--ignore", help="leave out a column")
    repeatable("--keep", help="bin a column that is ignored")
    repeatable("--categorical", help="group these numbers or levels in any order")
    repeatable("--ordered", metavar="COL[=A,B,C]", help="merge only neighbours in this order")
    repeatable(
        "--special",
        metavar="[COL=]V,V",
        help="codes, ranges or words with a bin each, in all columns or one: --special=-7,97-99",
    )


def orders_from(flags: list[str], columns: list[str]) -> dict[str, list[str]]:
    """By column, the levels that `--ordered` lists. A column's own name may hold a `=`."""
    from scoredesk.core.column_names import column_named

    orders: dict[str, list[str]] = {}
    for text in flags:
        if column_named(text, columns) in columns:
            orders[text] = []
        else:
            name, _, levels = text.partition("=")
            orders[name] = next(csv.reader([levels], skipinitialspace=True))
    return orders


def codes_from(flags: list[str]) -> tuple[list[Code], dict[str, list[Code]]]:
    """What `--special` gives for every column, and by column."""
    for_all: list[Code] = []
    own: dict[str, list[Code]] = {}
    for text in flags:
        # `>=99` and `<=0` are words, not a column and its codes.
        found = re.fullmatch("(?:(.*[^<>])=)?(.*)", text, re.DOTALL)
        assert found is not None
        codes = for_all if found[1] is None else own.setdefault(found[1], [])
        codes.extend(read_codes(found[2]))
    return for_all, own
