"""Adding a card that was made elsewhere to an `sd.Project`."""

from typing import Any, Self

from scoredesk.api.arguments import Location, as_path, warn_of
from scoredesk.api.project.base import ProjectBase
from scoredesk.io.cards.choices import CardChoices
from scoredesk.jobs.import_card import add_card, card_of_project, read


class Inheriting(ProjectBase):
    def import_card(
        self,
        card: "Location | ProjectBase",
        *,
        name: str | None = None,
        reason: str = "",
        **choices: Any,
    ) -> Self:
        """Add a card as one more model, count it on the training rows, and open it.

        It becomes the champion only if no other model is fitted. `card` is a file, or another
        project, whose champion is taken. The choices are those of `sd.import_card`.

        Examples
        --------
        >>> project.import_card("live.pmml", name="Live").compare_models()  # doctest: +SKIP
        """
        said, dataset = CardChoices.given(choices), self._dataset_if_any
        if isinstance(card, ProjectBase):
            found = card_of_project(card.project, card.project.champion, said)
        else:
            found = read(as_path(card), said, self.project, dataset)
        imported = add_card(self.project, dataset, found, said, name)
        warn_of(imported.notices())
        return self._edited("import card", imported.project, reason)
