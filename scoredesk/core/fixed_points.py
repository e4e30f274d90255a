"""A bin's points, fixed by hand."""

from dataclasses import dataclass, field

from scoredesk.core.model_settings import Scaling
from scoredesk.core.overrides import Override


@dataclass(frozen=True)
class FixedPoints(Override):
    """`points` as they were typed, on the card of this `scaling`.

    `value` is what that makes the bin add to the log-odds of the event. A fit keeps that, so on
    another scale the points move like all the others.
    """

    points: float = 0.0
    scaling: Scaling = field(default_factory=Scaling)

    def holds_on(self, scaling: Scaling) -> bool:
        return self.scaling.as_asked == scaling.as_asked
