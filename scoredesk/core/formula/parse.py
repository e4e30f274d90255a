"""From a formula's text to its checked tree. Whatever is not listed here is refused."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlglot import exp

from scoredesk.core.errors import listed, not_found
from scoredesk.core.formula import functions, parts
from scoredesk.core.formula.functions import FUNCTIONS, INSTEAD, OTHER_NAMES, on_numbers
from scoredesk.core.formula.parts import Part, truth
from scoredesk.core.formula.syntax import fault, position_of, read_syntax
from scoredesk.core.formula.tokens import Kind, Token, meant_by, write_text
from scoredesk.core.formula.tree import (
    HUGE,
    MAX_DEPTH,
    MAX_SIZE,
    TINY,
    Call,
    Constant,
    Expression,
    FormulaError,
    Op,
    Operand,
    Type,
)

_ARITHMETIC: dict[type, Op] = {
    exp.Add: Op.ADD,
    exp.Sub: Op.SUBTRACT,
    exp.Mul: Op.MULTIPLY,
    exp.Div: Op.DIVIDE,
    exp.Mod: Op.MODULO,
}
_COMPARISONS: dict[type, Op] = {
    exp.EQ: Op.EQUAL,
    exp.NEQ: Op.NOT_EQUAL,
    exp.LT: Op.LESS,
    exp.LTE: Op.LESS_OR_EQUAL,
    exp.GT: Op.GREATER,
    exp.GTE: Op.GREATER_OR_EQUAL,
}
_TOO_DEEP = f"A formula may be at most {MAX_DEPTH} operations deep, with the formulas that it uses."
_TOO_LARGE = f"A formula may have at most {MAX_SIZE:,} operations, with the formulas that it uses."


def parse(formula: str, scope: Mapping[str, Operand], wanted: Type | None = None) -> Expression:
    """Raises `FormulaError`. A condition is a formula of which a truth is `wanted`."""
    tree, found = read_syntax(formula)
    whole = _Checker(formula, found, scope).part(tree, 0)
    return whole.to(wanted or whole.type)


@dataclass(frozen=True)
class _Checker:
    formula: str
    found: list[Token]
    scope: Mapping[str, Operand]

    def part(self, node: exp.Expr, depth: int) -> Part:
        if depth > MAX_DEPTH:
            raise FormulaError(_TOO_DEEP, 0, len(self.formula))
        at = position_of(node)
        token = None if at is None else self.found[at]
        if isinstance(node, exp.Paren):
            return self.part(node.this, depth)
        if token is not None and token.kind is Kind.NAME:
            operand, place = self._operand(token), self._place(node)
            return replace(place, raw=operand.value, special=operand.special, order=operand.order)
        if token is None:
            value = self._operation(node, depth + 1)
        elif token.kind is Kind.FUNCTION:
            value = self._call(token, [self.part(arg, depth + 1) for arg in node.expressions])
        else:
            value = _constant(token, self._place(node))
        place = self._place(node)
        if isinstance(value, Call) and (value.depth > MAX_DEPTH or value.size > MAX_SIZE):
            raise place.fault(_TOO_DEEP if value.depth > MAX_DEPTH else _TOO_LARGE)
        is_raw = token is not None and (token.kind, token.text) == (Kind.FUNCTION, "RAW")
        return replace(place, raw=value, exact=is_raw)

    def _place(self, node: exp.Expr) -> Part:
        """A blank that stands where the node does, with the brackets that belong to it."""
        places = [at for one in node.walk() if (at := position_of(one)) is not None]
        first, last = min(places, default=0), max(places, default=0)
        if first != last:
            opened = 0
            for token in self.found[first:last]:
                opened = max(0, opened + (token.syntax == "(") - (token.syntax == ")"))
            while opened and last + 1 < len(self.found) and self.found[last + 1].syntax == ")":
                opened, last = opened - 1, last + 1
        blank = Constant(None, Type.NUMBER)
        return Part(blank, self.formula, self.found[first].start, self.found[last].end)

    def _operand(self, token: Token) -> Operand:
        meant = meant_by(token.text, self.scope)
        if len(meant) > 1:
            raise fault(f"{token.text!r} could be {listed(meant)}. Spell it exactly.", token)
        if meant:
            return self.scope[meant[0]]
        if token.text.upper() in FUNCTIONS:
            raise fault(f"{token.text.upper()} needs brackets after it.", token)
        message = str(not_found("column", token.text, self.scope))
        if self.formula[token.start] == '"':
            message += f" Text goes in single quotes: {write_text(token.text)}."
        raise fault(message, token)

    def _call(self, token: Token, args: list[Part]) -> Expression:
        name = OTHER_NAMES.get(token.text, token.text)
        if name in INSTEAD:
            raise fault(f"There is no function {name!r}. Use {INSTEAD[name]}.", token)
        if name not in FUNCTIONS:
            raise fault(str(not_found("function", name, FUNCTIONS)), token)
        function = FUNCTIONS[name]
        if not function.takes(len(args)):
            raise fault(f"Write it as {name}({function.arguments}).", token)
        return function.build(*args)

    def _operation(self, node: exp.Expr, depth: int) -> Expression:
        def arg(key: str) -> Part:
            return self.part(node.args[key], depth)

        match node:
            case exp.Null():  # the ELSE that a CASE lacks
                return Constant(None, Type.NUMBER)
            case exp.Neg():
                return _negative(arg("this"))
            case exp.Not():
                return parts.negated(arg("this").to(Type.TRUTH))
            case exp.And() | exp.Or():
                sides = [self.part(one, depth) for one in node.flatten(unnest=False)]
                op = Op.AND if isinstance(node, exp.And) else Op.OR
                return truth(op, *(side.to(Type.TRUTH) for side in sides))
            case exp.DPipe():
                return functions.concatenated(arg("this"), arg("expression"))
            case exp.Is() if isinstance(node.expression, exp.Null):
                return _unless_negated(node, truth(Op.IS_NULL, arg("this").value))
            case exp.Between():
                return parts.between(arg("this"), arg("low"), arg("high"))
            case exp.In() if node.expressions:
                return parts.is_in(arg("this"), [self.part(one, depth) for one in node.expressions])
            case exp.Like():
                return _unless_negated(node, functions.like(arg("this"), arg("expression")))
            case exp.Case():
                return self._case(node, depth)
        if type(node) in _COMPARISONS:
            if type(node.this) in _COMPARISONS or type(node.expression) in _COMPARISONS:
                raise self._place(node).fault("Compare two things at a time. Use AND or BETWEEN.")
            return parts.compare(_COMPARISONS[type(node)], arg("this"), arg("expression"))
        if type(node) in _ARITHMETIC:
            return _arithmetic(_ARITHMETIC[type(node)], arg("this"), arg("expression"))
        raise self._place(node).fault("A formula cannot be written in this way.")

    def _case(self, node: exp.Case, depth: int) -> Expression:
        branches, default = node.args["ifs"], node.args.get("default") or exp.Null()
        whens = [self.part(branch.this, depth) for branch in branches]
        if node.this is None:
            conditions = [when.to(Type.TRUTH) for when in whens]
        else:
            subject = self.part(node.this, depth)
            conditions = [parts.compare(Op.EQUAL, subject, when) for when in whens]
        results = [*(branch.args["true"] for branch in branches), default]
        *thens, otherwise = parts.alike([self.part(result, depth) for result in results])
        pairs = [one for pair in zip(conditions, thens, strict=True) for one in pair]
        return Call(Op.CASE, (*pairs, otherwise), otherwise.type)


def _constant(token: Token, place: Part) -> Constant:
    if token.kind is Kind.DATE:
        return place.as_date(token.text)
    if token.kind is Kind.TEXT:
        if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in token.text):
            raise fault("This text holds a character that no database can store.", token)
        return Constant(token.text, Type.TEXT)
    if token.kind is Kind.KEYWORD:
        truths = {"TRUE": Constant(1.0, Type.TRUTH), "FALSE": Constant(0.0, Type.TRUTH)}
        return truths.get(token.text, Constant(None, Type.NUMBER))
    size = float(token.text)
    if size and not TINY <= size < HUGE:
        raise fault(f"This number is too {'small' if size < TINY else 'large'}.", token)
    return parts.number(size)


def _negative(part: Part) -> Expression:
    value = part.to(Type.NUMBER)
    if isinstance(value, Constant) and isinstance(value.value, float):
        return parts.number(0 - value.value)
    return functions.calculated(Op.NEGATE, value)


def _unless_negated(node: exp.Expr, condition: Expression) -> Expression:
    return parts.negated(condition) if node.args.get("negate") else condition


def _arithmetic(op: Op, left: Part, right: Part) -> Expression:
    if op is Op.SUBTRACT and Type.DATE in (left.type, right.type):
        return FUNCTIONS["DAYS_BETWEEN"].build(left, right)
    return on_numbers(op)(left, right)
