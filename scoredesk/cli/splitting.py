"""The flags that divide rows into samples."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    import pandas as pd

    from scoredesk.core.samples import Split
    from scoredesk.project.state import Project


def add_split_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("samples").add_argument
    add("--split", metavar="80/20", help="training/test, or 60/20/20 with validation, or 100")
    add("--seed", type=int, default=1, metavar="N")
    add("--no-stratify", action="store_true", help="draw the samples regardless of the target")
    add("--split-by", metavar="COL", help="divide by this column's dates or values instead")
    for sample in ("validation", "test"):
        add(f"--{sample}-from", default="", metavar="YYYY-MM-DD")
        add(f"--{sample}-value", action="append", default=[], metavar="VALUE", help="repeatable")


def split_from(arguments: Namespace, project: "Project", frame: "pd.DataFrame") -> "Split":
    from scoredesk.core.samples import Split, SplitBy, read_shares, read_start
    from scoredesk.core.target import match_levels
    from scoredesk.core.values import as_values

    starts = [read_start(day) for day in (arguments.validation_from, arguments.test_from)]
    marks = [arguments.validation_value, arguments.test_value]
    if any(starts) + any(marks) + (arguments.split is not None) > 1:
        raise ScoreDeskError("Divide the rows in one way: by shares, by dates or by values.")
    if not any(starts) and not any(marks):
        if arguments.split_by is not None:
            raise ScoreDeskError("--split-by needs --test-from or --test-value.")
        by = SplitBy.RANDOM if arguments.no_stratify else SplitBy.STRATIFIED
        return Split(by, *read_shares(arguments.split or "80/20"), arguments.seed)
    column = arguments.split_by or (project.date if any(starts) else None)
    if column is None:
        raise ScoreDeskError("Name the column that divides the rows with --split-by.")
    project.variable(column)
    if any(starts):
        return Split(SplitBy.DATE, column=column, validation_from=starts[0], test_from=starts[1])
    levels = as_values(frame[column], numeric=False).levels or ()
    validation, test = (match_levels(values, levels, column) for values in marks)
    return Split(SplitBy.COLUMN, column=column, validation_values=validation, test_values=test)
