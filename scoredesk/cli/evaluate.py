"""Judge a project's model, or predictions held in a data file's columns."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.classes import add_class_arguments, class_choices
from scoredesk.cli.output import print_json, print_table, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import EXPLANATIONS

if TYPE_CHECKING:
    from scoredesk.data.choose_classes import ClassChoices
    from scoredesk.jobs.evaluate import Question
    from scoredesk.sdk import Comparison, Entry, Metric, Table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="PROJECT | DATA", help="a project, a data file or a table")
    add("--json", action="store_true", help="print one JSON object")

    add = parser.add_argument_group("a project").add_argument
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--open-test", action="store_true", help="unseal the test sample; the project records it")
    add("--folds", type=int, metavar="K", help="cross-validate, binning afresh in each fold")
    add("--leave-one-out", action="store_true", help="cross-validate with a fold for each row")

    add = parser.add_argument_group("predictions in columns").add_argument
    add("--actual", metavar="COL", help="what happened (for a project, its target)")
    add("--engine", metavar="duckdb|ADDRESS", help="count the rows where they lie")
    add("--predicted", action="append", default=[], metavar="COL", help="repeat it to compare")
    add("--event", action="append", default=[], metavar="VALUE", help="a bad outcome; repeatable")
    add("--weight", metavar="COL", help="a column of weights")
    add(
        "--weight-kind",
        choices=("sampling", "counts"),
        help="whether a row stands for so many, or is so many rows (default: sampling)",
    )
    add(
        "--higher-is-safer",
        action="append",
        nargs="?",
        default=[],
        metavar="COL",
        help="the predictions, or this column of them, are points",
    )
    add("--predictors", type=int, metavar="N", help="for adjusted R², AIC and BIC")
    add("--skip-blanks", action="store_true", help="leave out rows with a blank prediction")
    add("--classes-of", type=Path, metavar="PROJECT", help="order and merge the classes as it does")
    add_class_arguments(parser)

    add = parser.add_argument_group("the evaluator").add_argument
    add("--kind", metavar="ID", help="see `scoredesk plugins` (default: by the actual values)")
    add(
        "--threshold",
        metavar="X",
        help="a number, or the best for ks, f-beta or profit "
        "(default: a card's cut-off, 0.5 for a data file's probabilities, and otherwise ks)",
    )
    add("--beta", type=float, metavar="X", help="for F-beta (default: 1)")
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="such as fn_value=-8")
    add_read_arguments(parser)


def run(arguments: Namespace) -> None:
    from scoredesk.evaluation.cases import Columns
    from scoredesk.io import is_project
    from scoredesk.jobs.evaluate import Question

    names, safer = tuple(arguments.predicted), tuple(arguments.higher_is_safer)
    question = Question(
        Columns(
            names, names if None in safer else safer, arguments.predictors, arguments.skip_blanks
        ),
        folds=arguments.folds,
        leave_one_out=arguments.leave_one_out,
        open_test=arguments.open_test,
        threshold=arguments.threshold,
        kind=arguments.kind,
        options=_options(arguments),
    )
    judged = _project if is_project(Path(arguments.source)) else _data
    comparison = judged(arguments, question)
    if arguments.json:
        print_json(_as_json(comparison))
    else:
        _print(comparison)
    for notice in comparison.notices:
        tell(notice)


def _data(arguments: Namespace, question: "Question") -> "Comparison":
    from scoredesk.core.outcome import WeightKind
    from scoredesk.io.tables import load_table
    from scoredesk.jobs.create import SetUp
    from scoredesk.jobs.evaluate import evaluate_in_engine, evaluate_table
    from scoredesk.plugin_host.registry import installed

    _refuse(arguments, ("model", "open_test", "folds", "leave_one_out"), "needs a project")
    if arguments.actual is None or not question.columns.names:
        raise ScoreDeskError("For a data file, name its columns with --actual and --predicted.")
    if arguments.weight is None:
        _refuse(arguments, ("weight_kind",), "needs --weight")
    classes, reading = _classes(arguments), read_options(arguments)
    question = replace(question, columns=replace(question.columns, classes=classes))
    weighing = arguments.weight, WeightKind(arguments.weight_kind or WeightKind.SAMPLING)
    if arguments.engine is not None:
        wanted = SetUp(arguments.actual, arguments.event, classes=classes)
        if arguments.weight is not None:
            wanted = replace(wanted, weight=weighing[0], weight_kind=weighing[1])
        where = arguments.source, arguments.engine, reading
        return evaluate_in_engine(*where, installed(), question, wanted, show_progress)
    table = load_table(Path(arguments.source), reading)
    for notice in table.notices:
        tell(notice)
    return evaluate_table(
        table.frame, arguments.actual, installed(), question, arguments.event, *weighing
    )


def _classes(arguments: Namespace) -> "ClassChoices":
    from scoredesk.data.choose_classes import ClassChoices
    from scoredesk.io.project_file import load_project

    if arguments.classes_of is None:
        return class_choices(arguments)
    _refuse(arguments, ("class_order", "merge_classes"), "cannot be given with --classes-of")
    target = load_project(arguments.classes_of).target
    return ClassChoices.of(target.classes) if target else ClassChoices()


def _project(arguments: Namespace, question: "Question") -> "Comparison":
    from scoredesk.jobs.evaluate import evaluate_file
    from scoredesk.plugin_host.registry import installed

    own = ("actual", "event", "weight", "weight_kind", "engine", *EXPLANATIONS)
    own += ("classes_of", "class_order", "merge_classes")
    _refuse(arguments, own, "is for a data file: a project has its own")
    return evaluate_file(
        Path(arguments.source),
        installed(),
        question,
        "Add --open-test",
        show_progress,
        arguments.model,
    )


def _refuse(arguments: Namespace, names: tuple[str, ...], why: str) -> None:
    for name in names:
        if getattr(arguments, name):
            raise ScoreDeskError(f"--{name.replace('_', '-')} {why}.")


def _options(arguments: Namespace) -> dict[str, object]:
    options = dict(option.partition("=")[::2] for option in arguments.option)
    return options if arguments.beta is None else options | {"beta": arguments.beta}


def _as_json(comparison: "Comparison") -> dict[str, object]:
    def values(metrics: "tuple[Metric, ...]") -> dict[str, float | None]:
        return {metric.key: metric.value for metric in metrics}

    def rows(table: "Table | None") -> list[dict[str, object]]:
        return [dict(zip(table.keys, row, strict=True)) for row in table.values] if table else []

    def described(entry: "Entry") -> dict[str, object]:
        evaluation = entry.evaluation
        return {
            "name": entry.name,
            "sample": entry.sample,
            "metrics": values(entry.metrics),
            "undefined": {m.key: m.note for m in entry.metrics if m.value is None},
            "baselines": {name: values(found) for name, found in evaluation.baselines.items()},
            "ratings": [vars(rating) for rating in evaluation.ratings],
            "tables": {table.key: rows(table) for table in evaluation.tables},
            "folds": rows(entry.spread),
        }

    results = [described(entry) for entry in comparison.entries]
    return {
        "metrics": results[0]["metrics"],
        "results": results,
        "tests": rows(comparison.tests),
        "notices": comparison.notices,
    }


def _print(comparison: "Comparison") -> None:
    def show(title: str, table: "Table") -> None:
        print_table([title], [])
        words = all(isinstance(cell, str) for row in table.rows for cell in row)
        print_table(table.header, table.texts, len(table.header) if words else 1)
        print()

    for table in comparison.tables:
        show(table.title, table.transposed if table.key in ("metrics", "folds") else table)
    for entry in comparison.entries:
        threshold = entry.evaluation.threshold
        for table in entry.evaluation.tables:
            rule = f". {threshold.rule}" if threshold and table is threshold.matrix else ""
            show(f"{table.title}: {entry.name}{rule}", table)
    undefined = (m for entry in comparison.entries for m in entry.metrics if m.value is None)
    for line in dict.fromkeys(
        f"{metric.title} is undefined. {metric.note}" for metric in undefined
    ):
        tell(line)
