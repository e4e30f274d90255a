"""What may be meant by a half-typed formula, at the cursor."""

from collections.abc import Collection

from scoredesk.core.formula.functions import FUNCTIONS, OTHER_NAMES
from scoredesk.core.formula.tokens import KEYWORDS, Kind, Token, loosely, tokens, write_name

_MOST_OFFERED = 200
_WORDS = (Kind.NAME, Kind.KEYWORD, Kind.FUNCTION)


def word_at(formula: str, cursor: int) -> tuple[int, int]:
    """The start and end of the name that is being typed, which a completion replaces."""
    token = _token_at(formula, cursor)
    if token is None or not _is_word(token):
        return cursor, cursor
    return token.start, cursor if token.kind is Kind.UNCLOSED else token.end


def completions(formula: str, cursor: int, names: Collection[str], *, asked: bool) -> list[str]:
    """Columns, functions and keywords that start with what is typed; then columns that hold it.

    Unless `asked`, there are none before a word is begun, or once it is complete.
    """
    start, _ = word_at(formula, cursor)
    typed, token = formula[start:cursor], _token_at(formula, cursor)
    if token is not None and token.kind in (Kind.TEXT, Kind.UNCLOSED) and not _is_word(token):
        return []
    sought = loosely(typed.strip('"`[]'))
    keys = {name: loosely(name) for name in names}
    finished = sought in keys.values() or typed.upper() in KEYWORDS
    if not asked and (not typed or finished):
        return []
    offered = [write_name(name) for name, key in keys.items() if key.startswith(sought)]
    if not typed.startswith(tuple('"`[')):
        offered += [f"{name}()" for name in FUNCTIONS if name.startswith(typed.upper())]
        offered += [word for word in KEYWORDS if typed and word.startswith(typed.upper())]
    offered += [write_name(name) for name, key in keys.items() if key.find(sought) > 0]
    return offered[:_MOST_OFFERED]


def function_at(formula: str, cursor: int) -> str | None:
    """The innermost function whose brackets are open at the cursor."""
    opened: list[str] = []
    name = ""
    for token in tokens(formula[:cursor]):
        if token.syntax == "(":
            opened.append(name)
        elif token.syntax == ")" and opened:
            opened.pop()
        name = OTHER_NAMES.get(token.text, token.text) if token.kind is Kind.FUNCTION else ""
    return next((name for name in reversed(opened) if name in FUNCTIONS), None)


def _token_at(formula: str, cursor: int) -> Token | None:
    return next((token for token in tokens(formula) if token.start < cursor <= token.end), None)


def _is_word(token: Token) -> bool:
    return token.kind in _WORDS or (token.kind is Kind.UNCLOSED and token.text[0] != "'")
