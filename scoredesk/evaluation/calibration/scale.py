"""A master scale as a table of the scores and PDs in each grade."""

from decimal import Decimal
from itertools import pairwise

from scoredesk.core.master_scale import Edges, MasterScale
from scoredesk.core.model_settings import Scaling
from scoredesk.sdk import Table


def scale_table(grades: MasterScale, scaling: Scaling) -> Table:
    """The scores in each grade and, where the card has them, the PDs."""
    columns = {"Grade": list(grades.names), "Scores": score_ranges(grades, scaling)}
    if scaling.gives_odds:
        ends = _aligned(["0%", *map(Edges.PD.write, grades.pd_edges(scaling)), "100%"])
        columns |= {"PD from": ends[:-1], "PD below": ends[1:]}
    about = (
        "The edges are PDs, which stay as they are; the scores follow from them."
        if grades.by is Edges.PD
        else "The edges are scores."
    )
    rows = tuple(zip(*columns.values(), strict=True))
    return Table("scale", "The master scale", tuple(columns), rows, about)


def _aligned(percentages: list[str]) -> list[str]:
    """With as many decimals as the longest has, so that none looks rounded."""
    places = max(len(one.rstrip("%").partition(".")[2]) for one in percentages)
    return [f"{Decimal(one.rstrip('%')):.{places}f}%" for one in percentages]


def score_ranges(grades: MasterScale, scaling: Scaling) -> list[str]:
    def write(score: float) -> str:
        return Edges.SCORE.write(round(score, scaling.decimals))

    edges, step = grades.score_edges(scaling), scaling.sign * 10.0**-scaling.decimals
    ranges = [scaling.approving(write(edges[0]))]
    for safer, edge in pairwise(edges):
        ends = dict.fromkeys(map(write, sorted((edge, safer - step))))
        ranges.append("none" if safer == edge else " to ".join(ends))
    return [*ranges, f"{write(edges[-1] - step)} or {'less' if step > 0 else 'more'}"]
