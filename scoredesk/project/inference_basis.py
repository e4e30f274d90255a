"""What the card that scored the rejects rests on, besides the rows that it learnt from."""

import hashlib
from collections.abc import Iterable

from scoredesk.project.state import Project


def basis_of(project: Project, names: Iterable[str]) -> str:
    """A digest of the population rate, and of how these variables may be used and are read.

    A leak that is found later must not live on in the rejects' outcomes.
    """
    readings = [
        (name, one.role.value, one.type.value, project.special_for(name), one.order)
        for name in names
        if (one := project.variables.get(name))
    ]
    basis = ascii((project.scaling.population_rate, readings))
    return hashlib.sha256(basis.encode()).hexdigest()[:16]
