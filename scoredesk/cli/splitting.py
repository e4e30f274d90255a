"""The flags that divide rows into samples."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoredesk.jobs.create import SplitChoices


def add_split_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("samples").add_argument
    add(
        "--exclude-rows",
        action="append",
        default=[],
        metavar="CONDITION",
        help='leave out the rows that meet it, such as "term > 60" or, with a name, '
        '"Policy: term > 60"; repeatable',
    )
    add(
        "--split",
        metavar="80/20",
        help="training/test, or 60/20/20 with validation, or 100. Beside dates or values for one "
        "sample, it draws the other from the remaining rows",
    )
    add("--seed", type=int, default=1, metavar="N")
    add("--no-stratify", action="store_true", help="draw the samples regardless of the target")
    add(
        "--hash-by",
        action="append",
        default=[],
        metavar="COL",
        help="draw the samples by a stable hash of this column, as an engine does; repeatable",
    )
    add("--split-by", metavar="COL", help="divide by this column's dates or values instead")
    for sample in ("validation", "test"):
        add(f"--{sample}-from", default="", metavar="YYYY-MM-DD")
        add(f"--{sample}-value", action="append", default=[], metavar="VALUE", help="repeatable")


def split_choices(arguments: Namespace) -> "SplitChoices":
    from scoredesk.jobs.create import SplitChoices

    return SplitChoices(
        arguments.split,
        arguments.seed,
        False if arguments.no_stratify else None,
        arguments.split_by,
        arguments.validation_from,
        arguments.test_from,
        arguments.validation_value,
        arguments.test_value,
        arguments.hash_by,
    )
