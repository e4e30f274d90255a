"""`sd.import_card`: a project from a card that was made elsewhere."""

from collections.abc import Hashable
from dataclasses import fields
from typing import Any

from scoredesk.api.arguments import AnyTable, Location, as_path, warn_of
from scoredesk.api.opening import new_project
from scoredesk.api.project import Project
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.cards.choices import CardChoices
from scoredesk.jobs.import_card import new_from_card, read


def import_card(
    path: Location,
    data: AnyTable | Location | None = None,
    target: Hashable | None = None,
    *,
    name: str | None = None,
    **choices: Any,
) -> Project:
    """Import a scorecard, which then scores exactly as it is written.

    Whatever the file leaves open comes as a warning, and nothing is guessed: a row that the card
    says nothing of gets no score, and without a scale there is no probability.

    Parameters
    ----------
    path : path
        A PMML Scorecard; a points table in CSV or Excel; or an export or a project of ScoreDesk.
    data, target : optional
        Rows on which to count and evaluate the card. Any keyword not listed here, such as `event`
        or `split`, is then for `new_project`.
    name : str, optional
        The model's name; by default the file's.
    blank : "none", "worst" or points; or a dict of those by variable
        What a blank gets where the card does not say.
    unlisted : "none", "worst", "blank" or points; or a dict of those by variable
        What a category gets that the card does not list.
    special : list, or dict of lists by variable or by row
        The codes that a row such as optbinning's `Special` stands for, or `"none"`.
    gaps : {"none", "lower", "upper"}
        Which range takes a number between two.
    ends : {"none", "nearest"}
        What a number gets that is outside every range.
    closed : {"left", "right"}
        Of 25-35 and 35-45, `"left"` puts 35 in the second.
    base_points, base_odds, pdo : float
        The scale: `base_points` stand for `base_odds` good to one bad, and `pdo` double them.
    higher_is_riskier : bool
    constant : float
        Points added to every score, which the file leaves out.
    categorical : list of variables
        Those whose labels, such as 25-34, are categories and not ranges.
    names : dict of variable -> column
    sheet, encoding, separator, decimal : optional
        How to read the card's file.

    Examples
    --------
    >>> import scoredesk as sd
    >>> card = sd.import_card("card.csv", special=[-9], blank="worst")  # doctest: +SKIP
    >>> card.score(applicants, points=True)  # doctest: +SKIP
    >>> sd.import_card("card.pmml", loans, "bad").evaluate()  # doctest: +SKIP
    """
    if (data is None) != (target is None):
        raise ScoreDeskError("To count a card on rows, give both `data` and `target`.")
    if data is None:
        said = CardChoices.given(choices)
        imported = new_from_card(read(as_path(path), said), said, name)
        warn_of(imported.notices())
        return Project.of(imported.project, None)
    own = {one.name: choices.pop(one.name) for one in fields(CardChoices) if one.name in choices}
    return new_project(data, target, **choices).import_card(path, name=name, **own)
