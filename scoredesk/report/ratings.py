"""The customary scales' words for the metrics, in one place and explained."""

from dataclasses import replace

from scoredesk.report.content import Block, Bullets, Section
from scoredesk.sdk import Comparison

_ABOUT = (
    "These scales are rules of thumb from different traditions. They put their steps in other "
    "places and use other words, so one figure can read as poor on one and as fair on another, "
    "without any error. What a model can reach depends on its population: a card built on accepted "
    "applicants alone rates low on all of them. Its lead over an incumbent on the same rows says "
    "more."
)


def ratings_sections(comparison: Comparison) -> list[Section]:
    if (table := comparison.ratings) is None:
        return []
    evaluation = comparison.entries[0].evaluation
    scales = tuple(
        f"{one.scale}, {evaluation.metric(one.metric).title}: {one.bands}."
        for one in evaluation.ratings
        if one.bands
    )
    blocks: list[Block] = [_ABOUT, replace(table, help="")]
    blocks += [Bullets("The steps of each scale", scales)] if scales else []
    return [
        Section("Customary ratings", "Words that are often put to these figures.", tuple(blocks))
    ]
