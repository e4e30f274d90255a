"""From a formula's text to sqlglot's tree.

sqlglot is handed only the listed keywords and signs. In place of each name and constant it gets
that token's position, so it never sees a word that could start a query or name one of its own
functions, and each part of its tree can be traced to the text.
"""

from dataclasses import dataclass
from itertools import pairwise

from sqlglot import ParseError, Parser, TokenType, exp
from sqlglot.tokenizer_core import Token as SqlToken

from scoredesk.core.formula.tokens import KEYWORDS, Kind, Token, tokens
from scoredesk.core.formula.tree import MAX_LENGTH, MAX_NESTING, FormulaError

_SYNTAX = {word: TokenType[word] for word in KEYWORDS} | {
    "(": TokenType.L_PAREN,
    ")": TokenType.R_PAREN,
    ",": TokenType.COMMA,
    "+": TokenType.PLUS,
    "-": TokenType.DASH,
    "*": TokenType.STAR,
    "/": TokenType.SLASH,
    "%": TokenType.MOD,
    "||": TokenType.DPIPE,
    "=": TokenType.EQ,
    "==": TokenType.EQ,
    "<>": TokenType.NEQ,
    "!=": TokenType.NEQ,
    "<": TokenType.LT,
    "<=": TokenType.LTE,
    ">": TokenType.GT,
    ">=": TokenType.GTE,
}
_INSTEAD = {
    **dict.fromkeys(("^", "**"), "POWER(x, 2)"),
    **dict.fromkeys("‘’“”", "straight quotes"),
    "&": "AND",
    "|": "OR",
    "!": "NOT",
}
_WORD_VALUES = ("NULL", "TRUE", "FALSE")
_STARTS_VALUE = ("", "(", "CASE", *_WORD_VALUES)
_ENDS_VALUE = ("", ")", "END", *_WORD_VALUES)
_CLOSES = {"(": ")", "CASE": "END"}
# Within a CASE, the keywords that may follow each.
_IN_CASE = {"CASE": ("WHEN",), "WHEN": ("THEN",), "THEN": ("WHEN", "ELSE", "END"), "ELSE": ("END",)}


def fault(message: str, token: Token) -> FormulaError:
    return FormulaError(message, token.start, token.end)


def read_syntax(formula: str) -> tuple[exp.Expr, list[Token]]:
    """The tree, in which `position_of` finds each name, constant and function among the tokens."""
    if len(formula) > MAX_LENGTH:
        message = f"A formula may have at most {MAX_LENGTH:,} characters."
        raise FormulaError(message, MAX_LENGTH, len(formula))
    found = tokens(formula)
    if not found:
        raise FormulaError("The formula is empty.")
    _check_signs(found)
    _check_percentages(found)
    _check_sequence(formula, found)
    _check_nesting(found)
    handed = [_for_sqlglot(found, at) for at in range(len(found))]
    try:
        (tree,) = Parser().parse(handed, formula)
    except ParseError as error:
        token = found[error.errors[0]["col"]]
        raise fault(f"{formula[token.start : token.end]} is not expected here.", token) from None
    assert tree is not None
    return tree, found


def position_of(node: exp.Expr) -> int | None:
    return int(node.name) if isinstance(node, exp.Literal | exp.Anonymous) else None


def _for_sqlglot(found: list[Token], at: int) -> SqlToken:
    token, before = found[at], [one.syntax for one in found[max(at - 2, 0) : at]]
    after_is = before[-1:] == ["IS"] or before == ["IS", "NOT"]
    if after_is and token.syntax not in ("NULL", "NOT"):
        raise fault("IS goes with NULL or NOT NULL. To compare, use =.", token)
    if token.syntax in ("", *_WORD_VALUES) and not after_is:
        kind = TokenType.VAR if token.kind is Kind.FUNCTION else TokenType.NUMBER
        return SqlToken(kind, str(at), 1, at, token.start, token.end - 1)
    return SqlToken(_SYNTAX[token.text], token.text, 1, at, token.start, token.end - 1)


def _check_signs(found: list[Token]) -> None:
    for token in found:
        if token.kind is Kind.UNCLOSED:
            raise fault(f"This {token.text[0]} is never closed.", token)
        if token.kind is Kind.SIGN and token.text not in _SYNTAX:
            advice = f" Use {_INSTEAD[token.text]}." if token.text in _INSTEAD else ""
            raise fault(f"{token.text!r} has no meaning in a formula.{advice}", token)


def _check_percentages(found: list[Token]) -> None:
    """% is a remainder, which needs a value after it."""
    following = [*(token.syntax for token in found[2:]), ")"]
    for (number, sign), word in zip(pairwise(found), following, strict=False):
        is_remainder = word in (*_STARTS_VALUE, "-", "+")
        if number.kind is Kind.NUMBER and sign.syntax == "%" and not is_remainder:
            message = f"A percentage is written as a fraction: {float(number.text) / 100:g}."
            raise FormulaError(message, number.start, sign.end)


def _check_sequence(formula: str, found: list[Token]) -> None:
    """Values and operators must alternate. sqlglot would forgive `a b` and `f(a,,b)`."""
    opening = Token(Kind.SIGN, "(", 0, 0)
    for before, token in pairwise([opening, *found]):
        word, typed = token.syntax, formula[token.start : token.end]
        if before.kind is Kind.FUNCTION or (before.syntax, word) == ("CASE", "WHEN"):
            continue
        if before.syntax == "IN" and word != "(":
            raise fault("IN takes a list in brackets, such as IN (1, 2).", token)
        if before.syntax not in _ENDS_VALUE:
            negated = before.syntax == "NOT" and word in ("IN", "BETWEEN", "LIKE")
            if word not in (*_STARTS_VALUE, "-", "+", "NOT") and not negated:
                raise fault(f"A value is missing before {typed}.", token)
        elif word in _STARTS_VALUE:
            advice = ""
            if typed.upper() == "AS":
                advice = " In place of CAST, use TO_NUMBER or TO_TEXT."
            elif token.kind is Kind.NAME and before.kind in (Kind.NAME, Kind.NUMBER):
                both = formula[before.start : token.end]
                advice = f' If it is all one name, put it in double quotes: "{both}".'
            raise fault(f"An operator is missing before {typed}.{advice}", token)
    if found[-1].syntax not in _ENDS_VALUE:
        raise fault(f"A value is missing after {found[-1].text}.", found[-1])


@dataclass
class _Level:
    """An open bracket or CASE. Each NOT or leading sign in it takes sqlglot deeper as well."""

    opener: Token
    last_word: str
    prefixes: int = 0


def _check_nesting(found: list[Token]) -> None:
    levels = [_Level(found[0], "")]
    for at, token in enumerate(found):
        word, level = token.syntax, levels[-1]
        if word in ("WHEN", "THEN", "ELSE", "END"):
            _check_case(level, token)
            level.last_word = word
        if word in _CLOSES:
            levels.append(_Level(token, word))
        elif word == ")" and level.last_word != "(":
            raise _unclosed(level) if level.last_word else fault("This ) closes nothing.", token)
        elif word in _CLOSES.values():
            levels.pop()
        elif word == "NOT" or (word in ("-", "+") and found[at - 1].syntax in ("-", "+")):
            level.prefixes += 1
        elif word in ("OR", ",", "WHEN", "THEN", "ELSE") or _joins_conditions(found, at):
            level.prefixes = 0
        if sum(1 + one.prefixes for one in levels) > MAX_NESTING + 1:
            raise fault(f"A formula may be nested at most {MAX_NESTING} deep.", token)
    if len(levels) > 1:
        raise _unclosed(levels[-1])


def _joins_conditions(found: list[Token], at: int) -> bool:
    """Whether this is an AND, other than the one that belongs to a BETWEEN."""
    if found[at].syntax != "AND":
        return False
    depth = 0
    for earlier in range(at - 1, -1, -1):
        word = found[earlier].syntax
        depth += (word in _CLOSES.values()) - (word in _CLOSES)
        if depth < 0 or (depth == 0 and word in ("AND", "BETWEEN")):
            return word != "BETWEEN"
    return True


def _check_case(level: _Level, token: Token) -> None:
    expected = _IN_CASE.get(level.last_word)
    if expected is None:
        raise _unclosed(level) if level.last_word else fault(f"{token.text} needs a CASE.", token)
    if token.text not in expected:
        raise fault(f"{' or '.join(expected)} is expected before this {token.text}.", token)


def _unclosed(level: _Level) -> FormulaError:
    opener = level.opener
    return fault(f"This {opener.text} has no {_CLOSES[opener.text]} to close it.", opener)
