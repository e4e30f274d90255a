"""The choices made in reading a data file. A project saves them."""

import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from scoredesk.core.errors import ScoreDeskError, listed, not_found

TYPE_OPTIONS = ("text_columns", "number_columns", "date_columns")
_SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}


def _option(explanation: str, default: object = None) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass(frozen=True)
class ReadOptions:
    """How to read a data file. Whatever is left empty is worked out from the file."""

    sheet: str | None = _option("The sheet of a workbook, or the file in a zip archive.")
    encoding: str | None = _option("The text encoding, such as utf-8, gbk, big5 or cp1252.")
    separator: str | None = _option("The character between columns, 'tab' or 'space'.")
    decimal: str | None = _option("The decimal mark, '.' or ',', where a column leaves it open.")
    header_row: int | None = _option("The row with the column names, from 1; 0 if there is none.")
    day_first: bool | None = _option("Whether 01/02/2024 is 1 February rather than January 2.")
    value_labels: bool | None = _option("Whether SPSS and Stata labels replace their codes.")
    text_columns: tuple[str, ...] = _option("Columns to keep as text, exactly as written.", ())
    number_columns: tuple[str, ...] = _option("Columns of numbers: any word is a blank.", ())
    date_columns: tuple[str, ...] = _option("Columns of dates, also as 45292 or 20240101.", ())
    # For the data of a project saved in format version 1, which must come out as it did then.
    version_1: bool = False

    @classmethod
    def given(cls, keywords: Mapping[str, Any]) -> Self:
        """The options that a caller has named."""
        known = [option.name for option in offered(cls)]
        if unknown := keywords.keys() - known:
            raise not_found("reading option", min(unknown), known)
        return cls(**keywords)

    def __post_init__(self) -> None:
        for option in (one.name for one in fields(self) if one.default == ()):
            names = getattr(self, option)
            object.__setattr__(self, option, (names,) if type(names) is str else tuple(names))
        typed = Counter(name for option in TYPE_OPTIONS for name in {*getattr(self, option)})
        if twice := [name for name, count in typed.items() if count > 1]:
            raise ScoreDeskError(f"A column has one type, but {listed(twice)} is given two.")
        if self.separator in _SEPARATOR_NAMES:
            object.__setattr__(self, "separator", _SEPARATOR_NAMES[self.separator])
        separator = self.separator or ","
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise ScoreDeskError(
                f"The separator is one character, 'tab' or 'space', not {separator!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise ScoreDeskError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise ScoreDeskError("The header row counts from 1, or is 0 if there is none.")


@dataclass(frozen=True)
class ScoringOptions(ReadOptions):
    """How to read rows to be scored, whose numbers may be in another unit than in training."""

    percent_columns: tuple[str, ...] = _option("Columns in which 83.7 means 83.7%, or 0.837.", ())
    face_value_columns: tuple[str, ...] = _option(
        "Columns to take at face value, however far from training: 83.7% is 83.7.", ()
    )

    @classmethod
    def of(cls, options: ReadOptions) -> "ScoringOptions":
        return cls(**vars(options))

    def __post_init__(self) -> None:
        super().__post_init__()
        if both := sorted({*self.percent_columns} & {*self.face_value_columns}):
            raise ScoreDeskError(f"A column has one unit, but {listed(both)} is given two.")


def offered(options: type[ReadOptions]) -> list[Field[Any]]:
    """The options that are the user's to give."""
    return [option for option in fields(options) if option.metadata]


EXPLANATIONS = {option.name: option.metadata["help"] for option in offered(ReadOptions)}


class Misread(ScoreDeskError):
    """A file that makes no sense as it was read, and might with another value of `option`."""

    def __init__(self, cause: str, option: str) -> None:
        super().__init__(cause, option)
        self.cause = cause
        self.option = option

    def __str__(self) -> str:
        return f"{self.cause} See --{self.option.replace('_', '-')}."


class AmbiguousFile(ScoreDeskError):
    """A file that can be read in several ways: set `option` to one of the values of `choices`."""

    def __init__(self, question: str, option: str, choices: Mapping[str, object]) -> None:
        super().__init__(question, option, choices)
        self.question = question
        self.option = option
        self.choices = dict(choices)

    def __str__(self) -> str:
        answers = (f"{_flag(*self.setting(label))} ({label})" for label in self.choices)
        return f"{self.question} Use {' or '.join(answers)}."

    def setting(self, label: str) -> tuple[str, Any]:
        """The option to set for one of `choices`, and its value."""
        return self.option, self.choices[label]

    def caption(self, label: str) -> str:
        """One of `choices`, as a button says it."""
        if self.option == "sheet":
            return label
        return label.capitalize() if label[:1].isalpha() else f"It means {label}"


class UnsettledUnit(AmbiguousFile):
    """A column to be scored that is in another unit. Each answer has its own option and value."""

    def __init__(self, question: str, answers: Mapping[str, tuple[str, tuple[str, ...]]]) -> None:
        option = next(option for option, _ in answers.values())
        super().__init__(question, option, {label: value for label, (_, value) in answers.items()})
        self.args = question, answers
        self._answers = answers

    def setting(self, label: str) -> tuple[str, Any]:
        return self._answers[label]


def _flag(option: str, value: object) -> str:
    name = option.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return shlex.join((f"--{name}", *value)) if isinstance(value, tuple) else f"--{name} {value!r}"
