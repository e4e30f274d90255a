"""The regression's coefficients, and the steps by which its variables were selected."""

from PySide6.QtCore import Qt

from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import column, label, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.fit import HIGH_VIF
from scoredesk.model.tables import INTERCEPT, coefficients
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import RIGHT_SIGN, Estimate, Model, Status, write_p_value
from scoredesk.sdk import Style


class CoefficientsTab(Tab):
    title = "Coefficients"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table, self.steps = (
            TableView("Coefficients", sortable=True),
            TableView("Selection steps"),
        )
        parts = splitter(Qt.Orientation.Vertical, {self.table: 5, self.steps: 3})
        self.caveat = label(role="muted", wrap=True)
        self.setLayout(column(parts, self.caveat, margin=6))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        model, worth = self.work.model(), self.work.worth()
        self.caveat.setText(worth.steps_caveat if worth and model.steps else "")
        self.caveat.setVisible(bool(self.caveat.text()))
        self.steps.setVisible(bool(model.steps))
        self.steps.show_rows(_step_fields(model, worth), range(len(model.steps)))
        if model.kind is Kind.MULTICLASS or model.joint:
            self._show_bin_effects(model)
        else:
            self.table.show_rows(_estimate_fields(model), range(len(model.terms) + 1))

    def _show_bin_effects(self, model: Model) -> None:
        table = coefficients(model)
        places, effects = list(table.index), table.to_numpy()
        explanation = "What the bin adds to this class's log-odds, against the other classes."
        if model.joint:
            explanation = (
                "What the bin adds to the log-odds of the event. A joint card has one such effect "
                "for each bin, and no coefficients or p-values."
            )
        fields = [
            Field("Variable", lambda at: places[at][0], 22, key=lambda at: places[at][0]),
            Field("Bin", lambda at: places[at][1], 20, holds_bins=True),
            *(
                figure(name, line.__getitem__, "{:z.3f}".format, explanation, width=5.5)
                for name, line in zip(model.classes or ["Log-odds"], effects.T, strict=True)
            ),
        ]
        self.table.show_rows(fields, range(len(places)))


def _estimate_fields(model: Model) -> list[Field]:
    names, terms = [INTERCEPT, *model.names], [None, *model.terms]
    estimates = [model.intercepts[0], *(term.estimate or Estimate(0.0) for term in model.terms)]
    vifs = [term.vif if term else None for term in terms]
    wrong = [term is not None and term.wrong_sign for term in terms]
    selection_results = {result.name: result for result in model.selection_results}
    binary, sign = model.kind is Kind.BINARY, RIGHT_SIGN[model.kind]
    result, unit = ("log-odds of the event", "WoE") if binary else ("the prediction", "bin mean")
    if model.fractional:
        result, unit = "the prediction's logit", "the logit of the bin mean"
    error = "sandwich standard error" if model.sandwich else "standard error"

    def weak(at: int) -> bool:
        if not (term := terms[at]):
            return False
        _, stay = model.fit_inputs.selection.p_values(model.kind, term.tally.evidence)
        return (estimates[at].p_value or 0) > stay

    def remarks(at: int) -> str:
        flags = {
            "forced in": at and selection_results[names[at]].status is Status.FORCED,
            "wrong sign": wrong[at],
            "not significant": weak(at),
            "collinear": (vifs[at] or 0) > HIGH_VIF,
            "likely leakage": at and selection_results[names[at]].leak,
        }
        return ", ".join(flag for flag, raised in flags.items() if raised).capitalize()

    return [
        Field("Variable", names.__getitem__, 24, key=lambda at: names[at].casefold()),
        figure(
            "Coefficient",
            lambda at: estimates[at].value,
            Style.DECIMAL,
            f"The change in {result} for one unit of {unit}. "
            f"Alone, a variable would have {sign:+d}.",
            lambda at: "error" if wrong[at] else None,
            width=12,
        ),
        figure(
            "Std error",
            lambda at: estimates[at].error,
            Style.DECIMAL,
            f"The coefficient's {error}, taking the bins as given.",
            width=11,
        ),
        figure(
            "Wald χ²",
            lambda at: estimates[at].wald,
            "{:,.1f}".format,
            "The square of the coefficient over its standard error.",
        ),
        figure(
            "p-value",
            lambda at: estimates[at].p_value,
            write_p_value,
            "The chance of a coefficient this large if the variable added nothing. It is too "
            "small, since the bins were chosen on the same rows.",
            lambda at: "warning" if weak(at) else None,
            width=8,
        ),
        figure(
            "VIF",
            vifs.__getitem__,
            "{:,.2f}".format,
            f"How much the others inflate its variance: 1 is none, over {HIGH_VIF:g} much.",
            lambda at: "warning" if (vifs[at] or 0) > HIGH_VIF else None,
        ),
        Field("Remarks", remarks, colour=lambda at: "error" if wrong[at] else "muted"),
    ]


def _step_fields(model: Model, worth: Worth | None) -> list[Field]:
    def move(at: int) -> str:
        step = model.steps[at]
        why = "its sign had turned" if step.wrong_sign else "it was no longer significant"
        return "Entered" if step.entered else f"Left: {why}"

    test = "The score test on entering, or the Wald test on leaving; t tests for least squares."
    return [
        Field("Step", lambda at: str(at + 1), 4, numeric=True, help="The order of the selection."),
        Field("Variable", lambda at: model.steps[at].name, 24),
        figure("p-value", lambda at: model.steps[at].p_value, write_p_value, test, width=8),
        *([] if worth is None else [_after_step(worth, sample) for sample in worth.samples]),
        Field("Move", move),
    ]


def _after_step(worth: Worth, sample: Sample) -> Field:
    name = sample.name.lower()
    about = f"The {worth.measure} on the {name} rows of the model after this step. {worth.caveat}"
    return figure(
        f"{worth.measure}, {name}", lambda at: worth.after_steps[at][sample], Style.DECIMAL, about
    )
