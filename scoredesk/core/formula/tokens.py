"""A formula's words and signs, with their places. Any text has tokens, however unfinished."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

KEYWORDS = (
    *("AND", "OR", "NOT", "BETWEEN", "IN", "IS", "LIKE", "NULL", "TRUE", "FALSE"),
    *("CASE", "WHEN", "THEN", "ELSE", "END"),
)

_BARE = r"[^\W\d]\w*(?:\.\w+)*"
_TOKEN = re.compile(
    r"(?P<DATE>(?i:date)\s*'[^']*')"
    rf"|(?P<NAME>{_BARE}|\"(?:[^\"]|\"\")*+\"|`[^`]*`|\[[^\]]*\])"
    r"|(?P<NUMBER>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<TEXT>'(?:[^']|'')*+')"
    r"|(?P<UNCLOSED>['\"`\[].*)"
    r"|(?P<SIGN><=|>=|<>|!=|==|\|\||\*\*|\S)",
    re.DOTALL,
)
_OPENS = re.compile(r"\s*\(")


class Kind(Enum):
    NAME = auto()
    FUNCTION = auto()
    KEYWORD = auto()
    NUMBER = auto()
    TEXT = auto()
    DATE = auto()
    SIGN = auto()
    UNCLOSED = auto()


@dataclass(frozen=True)
class Token:
    """`text` has no quotes around it. Keywords and functions are in upper case."""

    kind: Kind
    text: str
    start: int
    end: int

    @property
    def syntax(self) -> str:
        """The keyword or sign that it is, if it is one."""
        return self.text if self.kind in (Kind.KEYWORD, Kind.SIGN) else ""


def tokens(formula: str) -> list[Token]:
    return [_token(found) for found in _TOKEN.finditer(formula)]


def _token(found: re.Match[str]) -> Token:
    kind, text = Kind[str(found.lastgroup)], found.group()
    if kind is Kind.DATE:
        text = text.split("'")[1]
    elif kind is Kind.TEXT or (kind is Kind.NAME and text[0] in '"`['):
        text = text[1:-1].replace(text[-1] * 2, text[-1])
    elif kind is Kind.NAME and text.upper() in KEYWORDS:
        kind, text = Kind.KEYWORD, text.upper()
    elif kind is Kind.NAME and _OPENS.match(found.string, found.end()):
        kind, text = Kind.FUNCTION, text.upper()
    elif kind is Kind.SIGN:
        text = text.replace("−", "-")
    return Token(kind, text, *found.span())


def write_name(name: str) -> str:
    """A column's name as a formula has it: in double quotes, where it needs them."""
    if re.fullmatch(_BARE, name) and name.upper() not in KEYWORDS:
        return name
    return '"' + name.replace('"', '""') + '"'


def write_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def meant_by(typed: str, names: Collection[str]) -> list[str]:
    """The column of that name, or else those that differ only in letter case or _ for a space."""
    if typed in names:
        return [typed]
    key = loosely(typed)
    return [name for name in names if loosely(name) == key]


def loosely(name: str) -> str:
    return name.casefold().replace(" ", "_")


def with_exact_names(formula: str, names: Collection[str], renamed: dict[str, str]) -> str:
    """With each column spelt as it is in `names`, or as it is `renamed`."""
    for token in reversed(tokens(formula)):
        if token.kind is Kind.NAME and len(meant := meant_by(token.text, names)) == 1:
            name = renamed.get(meant[0], meant[0])
            if name != token.text:
                formula = formula[: token.start] + write_name(name) + formula[token.end :]
    return formula


@lru_cache(maxsize=4096)
def names_in(formula: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one.text for one in tokens(formula) if one.kind is Kind.NAME))
