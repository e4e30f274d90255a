"""Setting the codes and wording of the open model's reasons."""

import csv
from dataclasses import replace
from pathlib import Path

from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.reasons import Coded, ReasonCodes
from scoredesk.core.target import Kind
from scoredesk.project.state import Project

COLUMNS = ("variable", "bin", "code", "wording")
_MOST_LINES = 20_000


def set_reason(
    project: Project, variable: str, code: str | None, wording: str | None, bin: str = ""
) -> Project:
    """`bin` is a bin's name or contents. None keeps the code or the wording as it is.

    A wording belongs to its code, wherever that is used. With neither, the reason is taken away.
    """
    if project.target is not None and project.target.kind is not Kind.BINARY:
        raise ScoreDeskError("Reasons need a binary target's scorecard.")
    codes = project.reason_codes
    # One that has lapsed can still be reworded or taken away.
    if not codes.own(variable, bin):
        project.variable(variable)
        bin = bin and _contents(bins_for_reasons(project, variable), bin)
    wording = None if wording is None else " ".join(wording.split())
    code = codes.own(variable, bin) if code is None else code.strip()
    if bin and wording and not code:
        raise ScoreDeskError("A bin needs a code of its own before it can have its own wording.")
    return replace(project, reason_codes=codes.with_reason(variable, bin, code, wording))


def bins_for_reasons(project: Project, variable: str) -> Bins:
    """Those of the card, or else those that the variable would bring to one."""
    for term in project.model.terms if project.model else ():
        if term.name == variable:
            return term.bins
    if (binning := project.variable(variable).binning) is None:
        raise ScoreDeskError(f"{variable!r} has no bins yet.")
    return binning.bins


def reason_rows(project: Project) -> list[tuple[str, str, str, str]]:
    """In the `COLUMNS`: every variable on the card, and then any other that has a code."""
    codes, names = project.reason_codes, project.model.names if project.model else []
    every = [*(Coded(name, "") for name in names if not codes.own(name)), *codes.coded]
    places = {name: at for at, name in enumerate(names)}
    every.sort(key=lambda one: (places.get(one.variable, len(names)), one.variable, bool(one.bin)))
    return [(one.variable, one.bin, one.code, codes.wordings.get(one.code, "")) for one in every]


def read_reasons(project: Project, path: Path) -> Project:
    """All of the model's reasons become those of a CSV file with the `COLUMNS`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = csv.DictReader(file, restval="")
            lines.fieldnames = [name.strip().lower() for name in lines.fieldnames or ()]
            if not {"variable", "code"} <= set(lines.fieldnames):
                raise ScoreDeskError(
                    f"{path} needs the columns variable and code, and may have bin and wording."
                )
            project = replace(project, reason_codes=ReasonCodes())
            for line in lines:
                try:
                    if lines.line_num > _MOST_LINES:
                        raise ScoreDeskError(f"It may have at most {_MOST_LINES:,} lines.")
                    if None in line:
                        raise ScoreDeskError("A wording with a comma needs quotes around it.")
                    project = _with_line(project, *(line.get(name, "") for name in COLUMNS))
                except ScoreDeskError as error:
                    raise ScoreDeskError(f"Line {lines.line_num} of {path}: {error}") from error
    except OSError as error:
        raise ScoreDeskError(f"Cannot read {path}: {error.strerror}.") from error
    except (UnicodeError, csv.Error) as error:
        raise ScoreDeskError(f"{path} is not a CSV file in UTF-8.") from error
    return project


def _with_line(project: Project, variable: str, bin: str, code: str, wording: str) -> Project:
    if not (code or wording).strip():
        return project
    before = project.reason_codes
    changed = set_reason(project, variable, code, wording.strip() or None, bin)
    if len(changed.reason_codes.coded) == len(before.coded):
        raise ScoreDeskError("An earlier line gives this variable or bin a code.")
    if not before.wordings.items() <= changed.reason_codes.wordings.items():
        raise ScoreDeskError(f"An earlier line gives the code {code!r} another wording.")
    return changed


def _contents(bins: Bins, given: str) -> str:
    known = dict(zip(bins.extra_names, bins.homes, strict=True))
    for at in range(bins.size):
        known |= dict.fromkeys(
            [bins.contents(at, exact=True), bins.contents(at), bins.label(at)], at
        )
    if given not in known:
        raise not_found("bin", given, bins.labels)
    return bins.contents(known[given])
