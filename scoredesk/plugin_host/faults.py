"""A plugin's errors, in one line that names the plugin and the place in its own code."""

import inspect
import sys
import textwrap
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from scoredesk.core.errors import ScoreDeskError
from scoredesk.sdk import Binner, Evaluator

Plugin: TypeAlias = Binner | Evaluator

# A plugin that calls sys.exit must not take the analyst's unsaved work with it.
PLUGIN_FAULTS = (Exception, SystemExit)
# numba's errors run to pages.
_LONGEST = 400
# An error with no more than that of `blamed` and that of its user never got into the method.
_FRAMES_OF_A_CALL = 2


class Refusal(ScoreDeskError):
    """The plugin itself has declined the job, which is no fault of it."""


def title_of(plugin: Plugin) -> str:
    """As it reads after "the"."""
    return f"{'binner' if isinstance(plugin, Binner) else 'evaluator'} {plugin.id!r}"


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split())
    if isinstance(error, ScoreDeskError):
        return text
    text = textwrap.shorten(text, _LONGEST, placeholder="…")
    return ": ".join(filter(None, (type(error).__name__, text)))


def own_code(module: str) -> str:
    """The file of a module that stands alone, or else the folder of its package."""
    top = sys.modules.get(module.partition(".")[0])
    return str(next(iter(getattr(top, "__path__", ())), getattr(top, "__file__", "<")))


def own_line(root: str, places: Iterable[tuple[str, int]]) -> str:
    """Words for the first of these files and lines that is under `root`, if any is."""
    own = ((Path(file), line) for file, line in places if Path(file).is_relative_to(root))
    return next((f" ({file.name}, line {line})" for file, line in own), "")


def places_of(error: BaseException) -> list[tuple[str, int]]:
    """The files and lines of its traceback, from the innermost outwards."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame.f_code.co_filename, line) for frame, line in frames][::-1]


@contextmanager
def blamed(plugin: Plugin, method: str) -> Iterator[None]:
    """For calling a method and checking its result. A bad result is put at the method's start."""
    try:
        yield
    except PLUGIN_FAULTS as error:
        places = places_of(error)
        if isinstance(error, ScoreDeskError) and not own_line(own_code(__name__), places[:1]):
            raise Refusal(f"The {title_of(plugin)} refused. {describe(error)}") from error
        root, hint = own_code(type(plugin).__module__), ""
        if code := getattr(inspect.unwrap(getattr(plugin, method)), "__code__", None):
            if isinstance(error, TypeError) and len(places) <= _FRAMES_OF_A_CALL:
                hint = f". Check the parameters of `{method}`, and the options that it is passed."
            places.append((code.co_filename, code.co_firstlineno))
        cause = describe(error) + own_line(root, places) + hint
        raise ScoreDeskError(f"The {title_of(plugin)} failed. {cause}") from error
