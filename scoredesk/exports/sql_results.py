"""From each variable's bin to the columns that a query adds."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from scoredesk.exports.outputs import CardOutputs, Ladder, Outputs, Predictions
from scoredesk.exports.rules import unused_name
from scoredesk.exports.sql_cells import Branch, Cell
from scoredesk.exports.sql_query import MOST_ARGUMENTS, case, indented
from scoredesk.exports.steps.program import label_of
from scoredesk.exports.steps.step import Kind
from scoredesk.exports.steps.to_sql import SqlSteps
from scoredesk.model.card import Scorecard
from scoredesk.model.reasons import CardReasons

# Past this, some databases raise an error for an overflow or an underflow.
_LARGEST_POWER = 700


class SqlResults:
    """`values` are in the order of the outputs' names, and may use the names in `stages`.

    `cells` write bin numbers. `taken` are the names in use.
    """

    def __init__(
        self, outputs: Outputs, cells: Sequence[Cell], steps: SqlSteps, taken: Sequence[str]
    ) -> None:
        self._cells, self._steps, self._taken = cells, steps, taken
        self._numbers, self._bins = count(1), list[str]()
        self.stages: list[dict[str, str]] = []
        if outputs.bin_names:
            self._name_the_bins()
        if isinstance(outputs, CardOutputs):
            self.values = self._of_card(outputs)
        elif outputs.model.classes:
            self.values = self._of_classes(outputs)
        else:
            self.values = [self._amount(outputs)]
        for at, names in enumerate(outputs.bin_names.values()):
            self.values.append(self._figure(at, list(map(self._text, names))))

    def _stage(self, labels: Sequence[str], values: Sequence[str]) -> list[str]:
        """Gives the names that the values got."""
        wanted = (f"w{next(self._numbers)}_{label_of(label)}".rstrip("_") for label in labels)
        names = [unused_name(name, self._taken) for name in wanted]
        self.stages.append(dict(zip(names, values, strict=True)))
        return names

    def _name_the_bins(self) -> None:
        """So that each cell is read once, however many figures hang on its bin."""
        if self._bins:
            return
        labels = [f"bin {cell.rules.name}" for cell in self._cells]
        self._bins = self._stage(labels, [self._read(cell) for cell in self._cells])

    def _figure(self, at: int, figures: Sequence[str]) -> str:
        """Of one variable, which has a figure for each bin."""
        if self._bins:
            return case([(str(n), one) for n, one in enumerate(figures)], None, self._bins[at])
        return self._read(replace(self._cells[at], write=figures.__getitem__))

    def _read(self, cell: Cell) -> str:
        rules = cell.rules
        if rules.computed is None:
            return cell.case()
        steps, number, text = self._steps, rules.computed.number, rules.computed.text
        branches: list[Branch] = [(steps.unread, "NULL")] if steps.unread else []
        if text is not None:
            branches += [(steps.is_among(text, texts), place) for texts, place in rules.exact]
        branches.append((f"{steps.written(rules.computed.main)} IS NULL", rules.missing))
        if number is not None:
            branches += cell.by_number(steps.written(number))
        return cell.written(branches, cell.write(rules.other))

    def _number(self, value: float) -> str:
        return self._steps.constant(Kind.NUMBER, float(value))

    def _text(self, value: str) -> str:
        return self._steps.constant(Kind.TEXT, value)

    def _greatest(self, values: Sequence[str]) -> str:
        if len(values) == 1:
            return values[0]
        if len(values) > MOST_ARGUMENTS:
            half = len(values) // 2
            return self._greatest([self._greatest(values[:half]), self._greatest(values[half:])])
        form, each = self._steps.forms.greatest
        return form.format(indented(",\n".join(map(each.format, values))) + "\n")

    def _of_card(self, outputs: CardOutputs) -> list[str]:
        card, extras = outputs.card, outputs.extras
        if extras.reasons:
            self._name_the_bins()
        points = [
            self._figure(at, ["NULL" if math.isnan(p) else card.write(p) for p in one.points])
            for at, one in enumerate(card.characteristics)
        ]
        if extras.points:
            points = self._stage([f"points {name}" for name in card.names], points)
        total = "\n+ ".join([*points, card.write(card.base_points)] if card.base_points else points)
        if card.scaling.decimals:
            total = f"ROUND({total}, {card.scaling.decimals})"
        if len(outputs.names) == 1:
            return [total]
        (score,) = self._stage(["score"], [total])
        values = [score]
        if extras.probability:
            values.append(self._probability(card, score))
        values += (self._rung(ladder, card, score) for ladder in outputs.ladders.values())
        if extras.points:
            values += points
        if extras.reasons:
            values += self._reasons(outputs.reasons, min(extras.reasons, len(points)), score)
        return values

    def _probability(self, card: Scorecard, score: str) -> str:
        offset, factor = card.scaling.offset, card.scaling.factor
        log_odds = f"({score} - {self._number(offset)}) / {self._number(factor)}"
        reach = max(abs((end - offset) / factor) for end in card.range)
        return f"1 / (1 + {_exp(log_odds, reach)})"

    def _rung(self, ladder: Ladder, card: Scorecard, score: str) -> str:
        approves = ">=" if card.scaling.sign > 0 else "<="
        tests = [f"{score} {approves} {card.write(edge)}" for edge in ladder.edges]
        names = map(self._text, ladder.names)
        return case(list(zip([*tests, f"{score} IS NOT NULL"], names, strict=True)), None)

    def _reasons(self, reasons: CardReasons, most: int, score: str) -> list[str]:
        weights = self._weights(reasons)
        if not weights:
            return [self._steps.constant(Kind.TEXT, None)] * len(reasons.names(most))
        names = self._stage([f"loss {code}" for code in weights], list(weights.values()))
        left, values = names, []
        spellings: list[Callable[[str], str]] = [str]
        spellings += [reasons.wordings.__getitem__] if reasons.wordings else []
        for place in range(1, most + 1):
            (worst,) = self._stage([f"reason {place}"], [self._greatest(left)])
            left = [f"CASE WHEN {name} < {worst} THEN {name} ELSE 0 END" for name in names]
            for spelt in spellings:
                found = [
                    (f"{worst} = {name}", self._text(spelt(code)))
                    for name, code in zip(names, weights, strict=True)
                ]
                values.append(case([(f"{score} IS NULL OR {worst} = 0", "NULL"), *found], None))
        return values

    def _weights(self, reasons: CardReasons) -> dict[str, str]:
        """For each code, a whole number that ranks it: 0 for no loss, and otherwise unique.

        It counts the loss in the card's smallest steps, and its last digits break a tie.
        """
        size, decimals = len(self._bins), reasons.card.scaling.decimals
        unit = 10 ** len(str(size))
        losses = defaultdict[str, dict[int, dict[int, int]]](lambda: defaultdict(dict))
        for at, (codes, lost) in enumerate(zip(reasons.by_bin, reasons.lost, strict=True)):
            for place in lost.nonzero()[0].tolist():
                losses[codes[place]][at][place] = round(lost[place] * 10**decimals) * unit

        def looked_up(at: int, figures: dict[int, int], more: int) -> str:
            branches = [(str(place), str(figure + more)) for place, figure in figures.items()]
            return case(branches, "0", self._bins[at])

        def weight(variables: dict[int, dict[int, int]]) -> str:
            if len(variables) == 1:
                ((at, figures),) = variables.items()
                return looked_up(at, figures, size - at)
            first = [
                (f"{self._bins[at]} IN ({', '.join(map(str, figures))})", self._number(size - at))
                for at, figures in variables.items()
            ]
            # The sum starts with a float, as it might overflow a database's integers.
            parts = (looked_up(at, figures, 0) for at, figures in variables.items())
            return "\n+ ".join([case(first, "0"), *parts])

        return {code: weight(variables) for code, variables in losses.items()}

    def _sums(self, outputs: Predictions) -> list[str]:
        """Each intercept, with its effects."""
        model, sums = outputs.model, []
        for line, intercept in enumerate(model.intercepts):
            effects = (
                self._figure(at, [self._number(effect) for effect in term.effects[line]])
                for at, term in enumerate(model.terms)
            )
            sums.append("\n+ ".join([self._number(intercept.value), *effects]))
        return sums

    def _amount(self, outputs: Predictions) -> str:
        (total,) = self._sums(outputs)
        if not outputs.model.fractional:
            return total
        return f"1 / (1 + {_exp(f'-({indented(total)}{chr(10)})', _reach(outputs))})"

    def _of_classes(self, outputs: Predictions) -> list[str]:
        self._name_the_bins()
        classes = outputs.model.classes
        sums = self._stage([f"sum {name}" for name in classes], self._sums(outputs))
        (top,) = self._stage(["greatest"], [self._greatest(sums)])
        pairs = zip(sums, classes, strict=True)
        likeliest = case([(f"{one} = {top}", self._text(name)) for one, name in pairs], None)
        if not outputs.extras.probability:
            return [likeliest]
        powers = [_exp(f"{one} - {top}", 2 * _reach(outputs)) for one in sums]
        odds = self._stage([f"odds {name}" for name in classes], powers)
        (whole,) = self._stage(["all odds"], [" + ".join(odds)])
        return [likeliest, *(f"{one} / {whole}" for one in odds)]


def _reach(outputs: Predictions) -> float:
    """No sum is further from 0."""
    model = outputs.model
    largest = max(abs(intercept.value) for intercept in model.intercepts)
    return largest + sum(float(abs(term.effects).max()) for term in model.terms)


def _exp(power: str, reach: float) -> str:
    if reach > (most := _LARGEST_POWER):
        power = case([(f"{power} > {most}", str(most)), (f"{power} < -{most}", f"-{most}")], power)
    return f"EXP({power})"
