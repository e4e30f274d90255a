"""The codes and wording in which a model gives its reasons for a score."""

from dataclasses import dataclass, field

from scoredesk.core.errors import ScoreDeskError

# PMML has no blank reason, so these stand for one that lost nothing, and for one that gained.
NO_REASON, GAIN = "(none)", "(gain)"
_LONGEST_CODE, _LONGEST_WORDING = 40, 250


@dataclass(frozen=True)
class Coded:
    """A variable's code or, with the contents of a `bin`, that bin's own."""

    variable: str
    code: str
    bin: str = ""


@dataclass(frozen=True)
class ReasonCodes:
    """A variable without a code has its name for one. `wordings` are by code."""

    coded: tuple[Coded, ...] = ()
    wordings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for one in self.coded:
            if one.code != one.variable:
                _check(one.code, "code", _LONGEST_CODE)
            if one.code in (NO_REASON, GAIN):
                raise ScoreDeskError(f"PMML needs the code {one.code} for itself: choose another.")
        for wording in self.wordings.values():
            _check(wording, "wording", _LONGEST_WORDING)

    def own(self, variable: str, bin: str = "") -> str:
        """The code that was set for just this variable or bin, or else nothing."""
        return next((o.code for o in self.coded if (o.variable, o.bin) == (variable, bin)), "")

    def with_reason(self, variable: str, bin: str, code: str, wording: str | None) -> "ReasonCodes":
        """Without a code or wording, it goes back to having none. None keeps a code's wording."""
        code = code or (variable if wording else "")
        others = [one for one in self.coded if (one.variable, one.bin) != (variable, bin)]
        coded = [*others, Coded(variable, code, bin)] if code else others
        wordings = {**self.wordings} if wording is None else {**self.wordings, code: wording}
        return ReasonCodes(
            tuple(sorted(coded, key=lambda one: (one.variable, one.bin))),
            {one.code: wordings[one.code] for one in coded if wordings.get(one.code)},
        )

    def renamed(self, old: str, new: str) -> "ReasonCodes":
        """A code that is only the variable's name follows it."""

        def followed(name: str) -> str:
            return new if name == old else name

        kept = (one for one in self.coded if one.variable != new)
        return ReasonCodes(
            tuple(Coded(followed(one.variable), followed(one.code), one.bin) for one in kept),
            {followed(code): wording for code, wording in self.wordings.items()},
        )

    @property
    def in_words(self) -> dict[str, str]:
        """For the change log, by variable."""
        found: dict[str, list[str]] = {}
        for one in self.coded:
            where = f" for {one.bin}" if one.bin else ""
            wording = f": {self.wordings[one.code]}" if one.code in self.wordings else ""
            found.setdefault(one.variable, []).append(f"reason {one.code}{where}{wording}")
        return {name: "; ".join(parts) for name, parts in found.items()}


def _check(text: str, what: str, longest: int) -> None:
    if not (0 < len(text) <= longest and text.isprintable() and text == text.strip()):
        raise ScoreDeskError(
            f"A reason's {what} is from 1 to {longest} printable characters, unlike {text[:60]!r}."
        )
