"""What the analyst says of a report: its title, author and purpose, and who signs it off."""

from dataclasses import dataclass

from scoredesk.core.errors import ScoreDeskError

_LONGEST_LINE, _LONGEST_PURPOSE, _MOST_SIGNERS = 200, 4000, 20


def _check(what: str, text: object, longest: int = _LONGEST_LINE) -> None:
    if not isinstance(text, str) or len(text) > longest:
        raise ScoreDeskError(f"The {what} must be text of at most {longest:,} characters.")


@dataclass(frozen=True)
class SignOff:
    """What is left empty is filled in on paper."""

    role: str
    name: str = ""
    date: str = ""

    def __post_init__(self) -> None:
        for what, text in vars(self).items():
            _check(f"signer's {what}", text)
        if not self.role.strip():
            raise ScoreDeskError("A sign-off needs a role, such as Validator.")


@dataclass(frozen=True)
class Document:
    """Without `ratings`, the reports leave out the customary scales' words for a Gini or KS."""

    title: str = ""
    author: str = ""
    version: str = ""
    purpose: str = ""
    sign_offs: tuple[SignOff, ...] = ()
    ratings: bool = True

    def __post_init__(self) -> None:
        for what in ("title", "author", "version"):
            _check(what, getattr(self, what))
        _check("purpose", self.purpose, _LONGEST_PURPOSE)
        if len(self.sign_offs) > _MOST_SIGNERS:
            raise ScoreDeskError(f"A report has at most {_MOST_SIGNERS} sign-offs.")
        if not isinstance(self.ratings, bool):
            raise ScoreDeskError("Whether to give the ratings must be True or False.")


def read_sign_off(text: str) -> SignOff:
    """From `Validator`, `Validator; A. Name` or `Validator; A. Name; 2027-03-01`."""
    return SignOff(*(part.strip() for part in text.split(";", 2)))
