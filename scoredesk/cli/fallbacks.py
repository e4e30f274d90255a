"""The flags that say where thin, blank and unseen values go, for `bin` and `fit`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoredesk.project.state import Project

_FLAGS = {
    "thin": "blanks and special codes under the min bin size",
    "blank": "blanks, however many",
    "unseen": "new categories, and any other bin without training rows",
}


def add_fallback_arguments(parser: ArgumentParser) -> None:
    about = "WHERE is own (their own bin, the default), neutral, nearest (in rate) or worst."
    group = parser.add_argument_group("thin, blank and unseen values", about)
    for which, meaning in _FLAGS.items():
        group.add_argument(f"--{which}-to", metavar="WHERE", help=meaning)


def with_fallback_flags(project: "Project", arguments: Namespace) -> "Project":
    from scoredesk.jobs.overrides import change_fallbacks

    return change_fallbacks(project, {which: getattr(arguments, f"{which}_to") for which in _FLAGS})
