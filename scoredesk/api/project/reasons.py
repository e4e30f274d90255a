"""The codes and wording of a card's reasons."""

from typing import Self

import pandas as pd

from scoredesk.api.arguments import Location, as_path, bin_number
from scoredesk.api.project.base import ProjectBase
from scoredesk.core.errors import ScoreDeskError
from scoredesk.jobs import reasons


class Reasons(ProjectBase):
    """They belong to the open model, and are kept when it is fitted again."""

    @property
    def reason_codes(self) -> pd.DataFrame:
        """Variable, bin, code and wording. A variable without a code is given by its name."""
        return pd.DataFrame(reasons.reason_rows(self.project), columns=list(reasons.COLUMNS))

    def set_reason_code(
        self,
        name: str,
        code: str | int | None = None,
        wording: str | None = None,
        *,
        bin: int | str | None = None,
        reason: str = "",
    ) -> Self:
        """Give a variable, or one of its bins, a reason code and its wording.

        Parameters
        ----------
        code : str or int, optional
            Variables that share one are one reason, and the points that they lose add up.
        wording : str, optional
            It belongs to the code, wherever that is used. What is not given stays as it is.
        bin : int or str, optional
            Its number, name or label. The other bins keep the variable's code.

        Examples
        --------
        >>> project.set_reason_code("dti", "R07", "Debts are high for the income")  # doctest: +SKIP
        """
        if code is None and wording is None:
            raise ScoreDeskError("Give a code, a wording or both.")
        if not (isinstance(code, str | int | None) and isinstance(wording, str | None)):
            raise ScoreDeskError(f"A code and a wording are text, not {code!r} and {wording!r}.")
        typed = None if code is None else str(code)
        project = reasons.set_reason(self.project, name, typed, wording, self._bin_of(name, bin))
        return self._edited("set reasons", project, reason, name)

    def remove_reason_code(
        self, name: str, *, bin: int | str | None = None, reason: str = ""
    ) -> Self:
        """A variable is then given by its name, and a bin by its variable's code."""
        project = reasons.set_reason(self.project, name, "", None, self._bin_of(name, bin))
        return self._edited("set reasons", project, reason, name)

    def read_reason_codes(self, path: Location, *, reason: str = "") -> Self:
        """Replace them all by those of a CSV file that has the columns of `reason_codes`."""
        return self._edited(
            "set reasons", reasons.read_reasons(self.project, as_path(path)), reason
        )

    def _bin_of(self, name: str, bin: int | str | None) -> str:
        if bin is None or isinstance(bin, str):
            return bin or ""
        bins = reasons.bins_for_reasons(self.project, name)
        return bins.contents(bin_number(bins, bin))
