"""The report's account of a reject inference: what was assumed, and what that did."""

from collections.abc import Iterator

from scoredesk.core.errors import listed
from scoredesk.core.model_settings import FitMethod
from scoredesk.data.dataset import Dataset
from scoredesk.model.card import make_scorecard
from scoredesk.model.inference_review import BadRates, InferenceReview, review_inference
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import current_inference
from scoredesk.project.rejects import InferBy, Inference
from scoredesk.project.state import Project
from scoredesk.report.cells import COUNT, RATE, figure, points, table
from scoredesk.report.content import Bars, Block, Bullets, Facts, Notice, Section
from scoredesk.sdk import BinChart, Column, Figure, Style, Table

_READING = (
    "Inferred outcomes are assumptions, and no data can confirm them.",
    "In Bins and Scorecard, counts, event rates, WoE and IV are of accepts and rejects together. "
    "Columns headed rows count only the accepts.",
    "Evaluation, the score bands and stability are of the accepts alone. There the card may "
    "predict more bads than were seen, because it is made for everyone who applies.",
    "The cut-off's approval rate, bad rate and profit count everyone who applied.",
    "Rejects are held out as accepts are, and only those of the training sample are learnt from.",
)
_SELECTING = {
    FitMethod.WOE: "Variables are screened, selected and tested on known outcomes alone. Their "
    "coefficients are then fitted on accepts and rejects together, and each keeps the z and "
    "p-value of the known outcomes.",
    FitMethod.JOINT: "Variables are screened and selected on known outcomes alone. Their bins "
    "and points are then found among accepts and rejects, scaled to the evidence of the accepts.",
}


def rejects_fact(project: Project) -> dict[str, str]:
    inference = current_inference(project)
    return {"Reject inference": f"{inference.settings}; see Reject inference"} if inference else {}


def rejects_sections(
    project: Project, dataset: Dataset | None, model: Model | None
) -> list[Section]:
    """None for a project without a current inference."""
    inference = current_inference(project)
    if inference is None:
        return []
    review = None if dataset is None else review_inference(project, dataset)
    blocks: list[Block] = [Facts(tuple(_facts(project, inference, review)))]
    blocks += map(Notice, review.warnings(model) if review else ())
    blocks.append(Bullets("What was done", tuple(_steps(inference, review))))
    blocks.append(Bullets("What rests on it", (*_READING, _SELECTING[project.selection.method])))
    if inference.gaps:
        blocks.append(_gaps(inference))
    if review is not None:
        bands = review.bands
        blocks += [_chart(bands), _rates("By score band", "Accepts-only score", bands, bands.total)]
        blocks += [
            _rates(f"By bin: {name}", "Bin", review.bins(project, name))
            for name in (model.names if model else ())
        ]
    blocks.append(_base_card(inference))
    summary = "How the declined applicants were given outcomes, and how those compare."
    return [Section("Reject inference", summary, tuple(blocks))]


def _facts(
    project: Project, inference: Inference, review: InferenceReview | None
) -> Iterator[tuple[str, str]]:
    yield "Rejects", str(project.rejects)
    if project.rejects and project.rejects.fingerprint:
        yield "Their fingerprint", project.rejects.fingerprint
    yield "Method", str(inference.settings)
    if review is None:
        return
    sizes = [f"{size:,} in {sample.name.lower()}" for sample, size in review.sizes.items()]
    if aside := review.rows.rejects.set_aside:
        sizes.append(f"{aside:,} excluded or without a sample")
    yield "Rows of rejects", ", ".join(sizes)
    whole, percent = review.bands.total, Style.PERCENT.write
    origin = "as the rows are weighted" if inference.settings.accept_rate is None else "as stated"
    yield "Accept rate", f"{percent(whole.accept_rate[0])}, {origin}"
    yield "Known bad rate", f"{percent(whole.known[0])} of the accepts"
    yield "Inferred bad rate", f"{percent(whole.inferred[0])} of the rejects"
    yield "Combined bad rate", f"{percent(whole.combined[0])} of all who applied"


def _steps(inference: Inference, review: InferenceReview | None) -> Iterator[str]:
    settings = inference.settings
    yield (
        "A card was fitted on the accepted training rows alone, with "
        f"{listed(inference.base.names, 20)}. It is printed below, and it scored each reject."
    )
    if settings.cutoff is None:
        yield (
            f"A reject's odds of bad were taken to be {settings.factor:g} times those of an accept "
            "with the same score, which gives it a probability p of bad."
        )
    match settings.method:
        case InferBy.FUZZY:
            yield "Each reject was entered twice: as a bad of weight p, and a good of weight 1 − p."
        case InferBy.PARCELLING:
            yield (
                "In each tenth of the applicants by score, a share of the rejects equal to their "
                f"mean p was drawn by lot, with seed {settings.seed}, and labelled bad."
            )
        case InferBy.CUTOFF:
            score = review.rows.cutoff if review else settings.cutoff
            edge = "a cut-off" if score is None else f"{score:.12g}"
            why = ", which makes as many bad as p implies" if settings.cutoff is None else ""
            side = "over" if inference.scaling.higher_is_riskier else "under"
            yield f"Rejects that scored {side} {edge} were labelled bad, and the rest good{why}."
    if settings.accept_rate is not None:
        yield f"The rejects were weighted to an accept rate of {100 * settings.accept_rate:g}%."
    if rate := inference.scaling.population_rate:
        yield f"The accepts were first restated to their population's bad rate of {100 * rate:g}%."
    yield "The bins and the model were learnt again. Hand-made bins were kept, and counted again."


def _gaps(inference: Inference) -> Table:
    rows = (
        (
            f"{gap.name}, through {gap.through}" if gap.through else gap.name,
            gap.filler or "blank",
            RATE.of(gap.rejects),
            RATE.of(gap.accepts),
            "Kept off both cards" if gap.lacking else "Filled by lot from other rejects",
        )
        for gap in inference.gaps
    )
    header = ("Variable", "Value", "Of rejects", "Of accepts", "Treatment")
    about = "Left as it is, such a value would stand for having been declined."
    return table("What rejects lack", header, rows, about)


def _chart(bands: BadRates) -> Bars:
    lines = tuple(
        Column(title, title, rates, Style.PERCENT)
        for title, rates in {"Known": bands.known, "Inferred": bands.inferred}.items()
    )
    accepted = Column("accept_rate", "Accept rate", bands.accept_rate, Style.PERCENT)
    title = "Known and inferred bad rates, by the accepts-only score"
    return Bars(title, bands.labels, accepted, BinChart("Bad rate", lines))


def _rates(title: str, heading: str, *parts: BadRates) -> Table:
    rows = (
        (
            label,
            *(figure(Figure(c.key, c.title, c.style, c.help), c.values[at]) for c in part.columns),
            "Rejects look safer" if part.safer[at] else "",
        )
        for part in parts
        for at, label in enumerate(part.labels)
    )
    return table(title, (heading, *(column.title for column in parts[0].columns), "Flag"), rows)


def _base_card(inference: Inference) -> Table:
    card = make_scorecard(inference.base, inference.scaling)
    rows = (
        (
            term.name,
            term.bins.label(at),
            COUNT.of(term.tally.count[at]),
            figure(RATE, term.tally.mean[at]),
            points(card, value),
        )
        for term, own in zip(inference.base.terms, inference.points, strict=True)
        for at, value in enumerate(own)
    )
    scaling = inference.scaling
    about = (
        f"It only scored the rejects, and is not for use. It has {scaling.base_points:g} points "
        f"at odds of {scaling.base_odds:g} to 1, and {scaling.pdo:g} points double the odds; "
        f"{scaling.direction}."
    )
    return table(
        "The accepts-only card", ("Variable", "Bin", "Count", "Bad rate", "Points"), rows, about
    )
