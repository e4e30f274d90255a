"""The flag that derives variables."""

from argparse import ArgumentParser

from scoredesk.core.errors import ScoreDeskError


def add_derive_argument(parser: ArgumentParser) -> None:
    parser.add_argument_group("derived variables").add_argument(
        "--derive",
        action="append",
        default=[],
        metavar="NAME=FORMULA",
        help='such as "ratio=loan / income", in SQL\'s syntax; repeatable',
    )


def formulas_from(flags: list[str]) -> dict[str, str]:
    formulas: dict[str, str] = {}
    for flag in flags:
        typed, sign, formula = flag.partition("=")
        name = typed.strip()
        if not (sign and name) or name[-1] in "<>!":
            raise ScoreDeskError(f"A derived variable is given as NAME=FORMULA, not {flag!r}.")
        if name in formulas:
            raise ScoreDeskError(f"There are two formulas for {name!r}.")
        formulas[name] = formula
    return formulas
