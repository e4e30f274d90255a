"""From a model's formulas, and the columns that they read, to the steps of its code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.formula.tree import Column, Type
from scoredesk.exports.formula_inputs import FormulaInput
from scoredesk.exports.rules import Computed, Rules, column_rules, computed_rules
from scoredesk.exports.steps.arithmetic import tamed
from scoredesk.exports.steps.calendar import Date
from scoredesk.exports.steps.lowering import Value, lowered, unless_empty
from scoredesk.exports.steps.program import Program, Reading
from scoredesk.exports.steps.step import NEVER, Kind, Op, Step, blank, choose, step
from scoredesk.project.fitted_model import Model


@dataclass(frozen=True)
class _Read:
    """A column's reading, and the steps that give its values."""

    reading: Reading
    number: Step | None = None
    text: Step | None = None
    date: Date | None = None
    unread: Step = NEVER


def model_program(
    model: Model, inputs: Mapping[str, FormulaInput], *, clean_numbers: bool
) -> tuple[Program, dict[str, Rules]]:
    """The program, and the rules of each variable that looks up one of its results."""
    columns = {name: _read(one, clean_numbers) for name, one in inputs.items()}

    def value(column: Column) -> Value:
        read = columns[column.name]
        if column.type is Type.NUMBER and read.number is not None:
            return tamed(read.number)
        return read.date or read.text or blank(Kind.TEXT)

    formulas = model.formulas
    derived = [name for name in model.names if name in formulas.derived]
    values = lowered({name: formulas.expression(name) for name in derived}, value)
    variables, results = {}, dict[Step, str]()
    for one in model.terms:
        if one.name in values:
            result = values[one.name]
            if result.kind is Kind.TEXT:
                computed = Computed(None, result if _never_empty(result) else unless_empty(result))
            else:
                computed = Computed(result, None)
            variables[one.name] = computed_rules(one.name, one.bins, computed)
        elif one.name in columns:
            read = columns[one.name]
            words = [word for word in read.reading.values if isinstance(word, str)]
            computed = Computed(read.number, read.text)
            variables[one.name] = computed_rules(
                one.name, one.bins, computed, words if read.number else ()
            )
        else:
            continue
        results |= {part: one.name for part in (computed.number, computed.text) if part}
    unread = {name: read.unread for name, read in columns.items() if read.unread is not NEVER}
    readings = {name: read.reading for name, read in columns.items()}
    return Program(readings, results, unread), variables


def _never_empty(text: Step) -> bool:
    """Whether it is chosen among names, as a cross is."""
    if text.op is Op.CHOOSE:
        return all(_never_empty(one) for one in text.operands if one.kind is Kind.TEXT)
    return text.is_constant and (text.detail is None or bool(text.detail.strip()))


def _read(one: FormulaInput, clean_numbers: bool) -> _Read:
    name = one.name
    if one.raw.type is Type.DATE:
        date, unread = one.dates.read(step(Op.CELL, Kind.TEXT, detail=name))
        return _Read(Reading(one.header), date=date, unread=unread)
    source = one.source
    if one.raw.type is not Type.NUMBER:
        rules = column_rules(name, range(source.bins.size), source, clean_numbers=False)
        reading = Reading(one.header, rules, (*source.rule.levels, None))
        return _Read(reading, text=step(Op.LEVEL, Kind.TEXT, detail=name))
    # A special code is a number like any other, until a formula blanks it.
    values = (0.0, None, *one.told, *source.rule.levels)
    places: dict[object, int] = {value: at for at, value in enumerate(values) if at}
    outcomes = [0, *(places.get(code, 0) for code in source.bins.special), places[None]]
    rules = column_rules(name, outcomes, source, clean_numbers=clean_numbers)
    # Only a doubt makes it matter which number a cell holds.
    sure = tuple((numbers, 0) for numbers, _ in rules.equal if np.isfinite(numbers).all())
    if rules.doubts.largest_fraction is None:
        rules = replace(rules, equal=(), within=())
    else:
        rules = replace(rules, equal=sure)
    state = step(Op.STATE, Kind.NUMBER, detail=name)
    listed = {place for _, place in (*rules.exact, *rules.folded, *rules.words)}
    found = [(state.equals(at), value) for at, value in enumerate(values) if at and at in listed]
    number = step(Op.NUMBER, Kind.NUMBER, state.equals(0), detail=name)
    # No database writes an infinity as another does, and these fall in the same bins.
    most = 1e308
    if told := [(test, min(max(n, -most), most)) for test, n in found if isinstance(n, float)]:
        number = choose(*told, otherwise=number)
    words = [(test, word) for test, word in found if isinstance(word, str)]
    text = choose(*words) if words else None
    unread = NEVER if rules.clean else state.blank
    return _Read(Reading(one.header, rules, values), number, text, unread=unread)
