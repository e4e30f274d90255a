"""What `scoredesk fit` prints of a model, as tables or as JSON."""

from dataclasses import asdict
from textwrap import shorten

from scoredesk.cli.output import print_json, print_table
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.target import Kind
from scoredesk.model.card import Scorecard, current_card
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import Estimate, Model, write_p_value
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project
from scoredesk.report.worth import contributions_table, worth_table
from scoredesk.sdk import Style


def print_fit(project: Project, worth: Worth | None) -> None:
    model = current_model(project)
    _print_variables(model)
    if worth is not None:
        table = worth_table(model, worth)
        print()
        print_table(table.header, table.texts, left=2)
    print()
    if model.kind is Kind.BINARY:
        _print_card(current_card(project), project)
    else:
        table = contributions_table(model)
        rows = [[shorten(cell, 70, placeholder=" ...") for cell in row] for row in table.texts]
        print_table(table.header, rows, left=2)
        print(table.help)


def print_fit_as_json(project: Project, worth: Worth | None) -> None:
    model = current_model(project)
    card = current_card(project) if model.kind is Kind.BINARY else None
    found = _as_json(model, card) | {"cutoff": project.policy.cutoff}
    if worth is not None:
        table = worth_table(model, worth)
        found["worth"] = [dict(zip(table.header, row, strict=True)) for row in table.values]
    print_json(found)


def _as_json(model: Model, card: Scorecard | None) -> dict[str, object]:
    def figures(estimate: Estimate) -> dict[str, object]:
        return {
            "coefficient": estimate.value,
            "std_error": estimate.error,
            "p_value": estimate.p_value,
        }

    variables = []
    for at, term in enumerate(model.terms):
        bins = [
            {"bin": label, "count": count, "effects": effects}
            | ({"holds": term.bins.contents(i)} if term.bins.name(i) else {})
            | (
                {"woe": term.encoding[i], "points": card.characteristics[at].points[i]}
                if card
                else {}
            )
            for i, (label, count, effects) in enumerate(
                zip(term.bins.labels, term.tally.sums[0], term.effects.T.tolist(), strict=True)
            )
        ]
        estimate = figures(term.estimate) if term.estimate else {}
        variables.append({"name": term.name, **estimate, "vif": term.vif, "bins": bins})
    return {
        "kind": model.kind,
        "method": model.fit_inputs.selection.method,
        "fractional": model.fractional,
        "rows": model.rows,
        "classes": model.classes,
        "intercepts": list(map(figures, model.intercepts)),
        "variables": variables,
        "dropped": [
            {"name": one.name, "status": one.status, "reason": one.reason, "leak": one.leak}
            for one in model.selection_results
            if not one.kept
        ],
        "scaling": card and asdict(card.scaling),
        "notices": model.notices,
    }


def _print_variables(model: Model) -> None:
    def figures(estimate: Estimate | None) -> list[str]:
        if estimate is None or model.kind is Kind.MULTICLASS or model.joint:
            return []
        return [
            *map(Style.DECIMAL.write, (estimate.value, estimate.error)),
            write_p_value(estimate.p_value),
        ]

    print(f"{model.title}, on {model.rows:,} training rows\n")
    header = ["Variable", STRENGTH_NAMES[model.kind], "Coefficient", "Std error", "p-value", "VIF"]
    rows = [
        [term.name, Style.DECIMAL.write(term.tally.strength), *figures(term.estimate)]
        + ([f"{term.vif:.2f}"] if term.vif else [])
        for term in model.terms
    ]
    if intercept := figures(model.intercepts[0]):
        rows.insert(0, ["(intercept)", "", *intercept, ""])
    print_table(header[: len(rows[0])], rows)
    if dropped := [
        [one.name, one.status, one.reason] for one in model.selection_results if not one.kept
    ]:
        print()
        print_table(["Left out", "Why", ""], dropped, left=3)


def _print_card(card: Scorecard, project: Project) -> None:
    weighted = card.characteristics[0].term.tally.rows is not None
    rows = []
    for one in card.characteristics:
        tally, flags = one.term.tally, one.remarks(project.variables[one.name].binning)
        counts = [tally.count, tally.row_counts[0]] if weighted else [tally.count]
        for index, points in enumerate(one.points):
            remarks = list(map(str, flags[index]))
            if (observed := one.observed_woe(index)) is not None:
                remarks.append(f"observed WoE {Style.DECIMAL.write(observed)}")
            rows.append(
                [
                    "" if index else one.name,
                    shorten(one.bins.full_label(index), 70, placeholder=" ..."),
                    *(Style.COUNT.write(line[index]) for line in counts),
                    Style.DECIMAL.write(one.term.encoding[index]),
                    card.write(points),
                    ", ".join(remarks),
                ]
            )
    counted = ["Count", "Rows"] if weighted else ["Count"]
    print_table(["Variable", "Bin", *counted, "WoE", "Points", ""], rows, left=2)
