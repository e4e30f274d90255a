"""What a plugin must declare about itself, and the checks of that and of its options' values."""

import re
from collections.abc import Hashable, Mapping, Sequence

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.limits import OptionValue
from scoredesk.core.target import Kind
from scoredesk.sdk.binner import Binner
from scoredesk.sdk.evaluator import Evaluator
from scoredesk.sdk.options import Option

# Options reach the API as keywords, so one that is named like these could never be given there.
_BINNING_KEYWORDS = (
    "x y frame target weights binner max_bins min_share min_events trend special event kind "
    "categorical exclude columns min_gap max_p_value pins weight_kind"
)
_EVALUATION_KEYWORDS = (
    "actual predicted kind weights threshold predictors event higher_is_safer skip_blanks "
    "weight_kind class_order merge_classes"
)


def check_id(plugin_id: object) -> None:
    if not (isinstance(plugin_id, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", plugin_id)):
        raise ScoreDeskError(
            f"An id is lower-case letters, digits and dashes, like 'my-binner', not {plugin_id!r}."
        )


def check_declaration(plugin: object, base: type) -> None:
    """Raise unless `plugin` is an object of `base` with a sound id, name and options."""
    if isinstance(plugin, type) and issubclass(plugin, base):
        name = plugin.__name__
        raise ScoreDeskError(f"Its hook returned the class {name}. Return an object: [{name}()].")
    if not isinstance(plugin, base):
        raise ScoreDeskError(f"Its hook returned {plugin!r}, not a {base.__name__} object.")
    assert isinstance(plugin, Binner | Evaluator)
    title = type(plugin).__name__
    check_id(getattr(plugin, "id", None))
    shown = getattr(plugin, "name", None)
    if not (shown and isinstance(shown, str) and isinstance(plugin.description, str)):
        raise ScoreDeskError(f"{title} needs a name, and text as its description.")
    if not isinstance(plugin, Hashable):
        raise ScoreDeskError(f"{title} must be hashable. If it is a dataclass, give eq=False.")
    if isinstance(plugin, Evaluator) and not isinstance(getattr(plugin, "kind", None), Kind):
        raise ScoreDeskError(f"{title} needs a kind, such as Kind.BINARY.")
    if isinstance(plugin, Evaluator) and not isinstance(plugin.test_name, str):
        raise ScoreDeskError(f"The test_name of {title} must be text.")
    options: object = plugin.options
    if not (isinstance(options, tuple | list) and all(isinstance(o, Option) for o in options)):
        raise ScoreDeskError(f"The options of {title} must be a tuple of Option: mind the comma.")
    taken = (_BINNING_KEYWORDS if isinstance(plugin, Binner) else _EVALUATION_KEYWORDS).split()
    for option in plugin.options:
        if option.name in taken:
            raise ScoreDeskError(f"{title} cannot call an option {option.name!r}: that is taken.")
        taken.append(option.name)


def checked_options(
    declared: Sequence[Option], given: Mapping[str, object], owner: str
) -> dict[str, OptionValue]:
    """A checked value, or the default, for every declared option."""
    names = [option.name for option in declared]
    for name in given.keys() - names:
        raise not_found(f"{owner} option", name, names)
    return {o.name: o.checked(given[o.name]) if o.name in given else o.default for o in declared}
