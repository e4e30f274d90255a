"""Formulas together with all that they read: enough to compute them without a project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code, codes_for
from scoredesk.core.formula.tokens import names_in
from scoredesk.core.formula.tree import Column, Expression, FormulaError, Operand, Type, as_column
from scoredesk.project.input_schema import ColumnSchema, InputRule, input_rule
from scoredesk.project.span import Span


@dataclass(frozen=True)
class RawInput:
    """A column of the data, as formulas read it.

    `levels` are the texts, or the words among numbers, whose other spellings are recognised.
    `span` is where its training numbers lay. Neither changes what a formula means.
    """

    type: Type
    schema: ColumnSchema | None = field(default=None, compare=False)
    special: tuple[Code, ...] = ()
    order: tuple[str, ...] = ()
    levels: tuple[str, ...] = field(default=(), compare=False)
    span: Span | None = field(default=None, compare=False)

    @property
    def bins(self) -> Bins:
        """Its codes and levels, in the form from which an `InputRule` is made."""
        if self.type is Type.NUMBER:
            codes = (*codes_for(self.special, numeric=True), *self.levels)
            return Bins(special=tuple(dict.fromkeys(codes)))
        return Bins(groups=(self.levels,) if self.levels else ())

    @cached_property
    def rule(self) -> InputRule:
        """How a cell of numbers or text is read. Dates are read by `io.new_rows.dates`."""
        return input_rule(self.schema, self.bins)


@dataclass(frozen=True)
class Derived:
    """A formula, and the special codes and order with which other formulas see its result."""

    formula: str
    special: tuple[Code, ...] = ()
    order: tuple[str, ...] = ()


@dataclass(frozen=True)
class Formulas:
    """Each of `derived` comes after those that it uses, and spells their names exactly."""

    derived: dict[str, Derived] = field(default_factory=dict)
    inputs: dict[str, RawInput] = field(default_factory=dict)

    @cached_property
    def operands(self) -> dict[str, Operand]:
        found = {
            name: Operand(Column(name, raw.type), raw.special, raw.order)
            for name, raw in self.inputs.items()
        }
        for name, one in self.derived.items():
            used = tuple((other, found[other]) for other in names_in(one.formula) if other in found)
            try:
                found[name] = Operand(_parsed(one.formula, used), one.special, one.order)
            except FormulaError as error:
                raise FormulaError(f"In the formula of {name!r}: {error}") from None
        return found

    def expression(self, name: str) -> Expression:
        """What a derived variable holds, in terms of raw columns."""
        return as_column(self.operands[name].value)

    def behind(self, names: Iterable[str]) -> list[str]:
        """These columns, and all from which they are made."""
        found = dict.fromkeys(names)
        for name, one in reversed(self.derived.items()):
            if name in found:
                found |= dict.fromkeys(names_in(one.formula))
        return list(found)

    def raw_names(self, names: Iterable[str]) -> list[str]:
        """The columns that a table needs, to give these variables."""
        return [name for name in self.behind(names) if name not in self.derived]


@lru_cache(maxsize=4096)
def _parsed(formula: str, scope: tuple[tuple[str, Operand], ...]) -> Expression:
    # Imported here, so that a project without formulas never loads sqlglot.
    from scoredesk.core.formula.parse import parse

    return parse(formula, dict(scope))
