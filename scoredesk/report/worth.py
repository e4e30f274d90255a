"""The report's evidence for the selection, and a model's table of contributions."""

from scoredesk.model.contributions import contributions_of
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import Model
from scoredesk.report.cells import AMOUNT, DECIMAL, figure, table
from scoredesk.report.content import Section
from scoredesk.sdk import Figure, Table


def worth_table(model: Model, worth: Worth) -> Table:
    rows = (
        (
            name,
            "yes" if name in model.names else "no",
            figure(AMOUNT, worth.wald.get(name)),
            *(figure(DECIMAL, adds[sample]) for sample in worth.samples),
        )
        for name, adds in worth.adds.items()
    )
    added = (f"{worth.measure} added, {sample.name.lower()}" for sample in worth.samples)
    about = (
        f"The {worth.measure} of the model with the variable, less that of the model without it. "
        f"The other variables are fitted again each time, on the training rows. {worth.caveat}"
    )
    header = ("Variable", "In the model", "Wald χ²", *added)
    return table("What each variable adds, or would add", header, rows, about.strip())


def contributions_table(model: Model) -> Table:
    found = contributions_of(model)
    kinds = [Figure(one.key, one.title, one.style, one.help) for one in found.columns]
    rows = (
        (name, label, *map(figure, kinds, (one.values[at] for one in found.columns)))
        for at, (name, label) in enumerate(zip(found.variables, found.bins, strict=True))
    )
    header = ("Variable", "Bin", *(one.title for one in found.columns))
    return table("Contributions", header, rows, found.rule)


def contributions_section(model: Model) -> Section:
    summary = "The model as a table of what each bin adds."
    return Section("Contributions", summary, (contributions_table(model),))
