"""What Python callers pass, as the jobs take it; and the jobs' notices, as warnings."""

import os
import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from enum import StrEnum
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code, as_codes
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.limits import Limits, Method, Trend
from scoredesk.core.target import Kind
from scoredesk.core.values import level_name
from scoredesk.plugin_host.registry import installed

Location = str | os.PathLike[str]
# A pandas DataFrame, or anything that offers an Arrow stream, as polars and pyarrow tables do.
AnyTable = Any
Choice = TypeVar("Choice", bound=StrEnum)

_LIMITS = tuple(limit.name for limit in fields(Limits))


def is_location(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def as_path(given: Location) -> Path:
    if not is_location(given):
        raise ScoreDeskError(f"Expected a path, not a {type(given).__name__}.")
    return Path(given).expanduser()


def as_frame(table: AnyTable) -> pd.DataFrame:
    """A caller's table in pandas. A DataFrame is returned as it is."""
    if isinstance(table, pd.DataFrame):
        return table
    # A Series offers a stream too, of values rather than of rows.
    if not hasattr(table, "__arrow_c_stream__") or len(getattr(table, "shape", "  ")) != 2:
        raise ScoreDeskError(
            f"Expected a DataFrame of pandas or polars, or an Arrow table, "
            f"not a {type(table).__name__}."
        )
    try:
        frame: pd.DataFrame = pa.table(table).to_pandas(date_as_object=False)
    except pa.ArrowException as error:
        raise ScoreDeskError(f"The table cannot be read through Arrow: {error}") from error
    return frame


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """A caller's frame with its column labels as text, which is how a project names them."""
    names = pd.Index([str(label) for label in frame.columns])
    if names.has_duplicates:
        raise ScoreDeskError(f"Column names are repeated: {listed(names[names.duplicated()])}.")
    return frame.set_axis(names, axis=1)


def as_project_rows(table: AnyTable) -> pd.DataFrame:
    """A caller's table as a project holds it: with text for names, and rows by position."""
    frame = as_frame(table)
    if frame.empty:
        raise ScoreDeskError("The DataFrame is empty.")
    # Copying on write does not cover an array from which the frame was made with `copy=False`.
    return with_text_names(frame).reset_index(drop=True).copy()


def several(given: Any) -> list[Any]:
    """None, one value or a collection of them, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def level_names(given: Any) -> list[str]:
    return [level_name(value) for value in several(given)]


def column_names(given: Any) -> list[str]:
    return [str(label) for label in several(given)]


def column_name(keyword: str, given: Hashable | None) -> str | None:
    if not isinstance(given, Hashable):
        raise ScoreDeskError(f"Give `{keyword}` as the name of a column.")
    return None if given is None else str(given)


def bin_number(bins: Bins, given: object) -> int:
    """From a bin's number, its name or its contents; or from an extra in it, such as (missing)."""
    if isinstance(given, str):
        numbers = dict(zip(bins.extra_names, bins.homes, strict=True))
        for at in range(bins.size):
            numbers |= dict.fromkeys([bins.contents(at, exact=True), bins.contents(at)], at)
        numbers |= {label: at for at, label in enumerate(bins.labels)}
        if given not in numbers:
            raise not_found("bin", given, bins.labels)
        return numbers[given]
    if not (isinstance(given, Integral) and 0 <= int(given) < bins.size):
        raise ScoreDeskError(
            f"There is no bin {given!r}: bins are numbered from 0 to {bins.size - 1}, "
            "as in the index of their table."
        )
    return int(given)


def one_of(choices: type[Choice], what: str, given: str) -> Choice:
    if given not in list(choices):
        raise not_found(what, str(given), [choice.value for choice in choices])
    return choices(given)


def target_kind(given: str | None) -> Kind | None:
    return None if given is None else one_of(Kind, "target kind", given)


def special_codes(given: Any) -> tuple[tuple[Code, ...], dict[str, tuple[Code, ...]]]:
    """Those for every column, and those by column."""
    if isinstance(given, Mapping):
        return (), {str(name): as_codes(codes) for name, codes in given.items()}
    return (() if given is None else as_codes(given)), {}


def method_with(base: Method, keywords: Mapping[str, Any], others: Iterable[str] = ()) -> Method:
    """`base` with a `binner`, limits such as `max_bins`, and the binner's own options.

    Another binner does not inherit the options. `others` are the caller's further keywords, to
    suggest for one that is misspelt.
    """
    options = dict(keywords)
    binner = options.pop("binner", base.binner)
    limits = {name: options.pop(name) for name in _LIMITS if name in options}
    if "trend" in limits:
        limits["trend"] = Trend(limits["trend"])
    plugin = installed().binner(binner)
    own = [option.name for option in plugin.options]
    if unknown := options.keys() - own:
        known = (*own, "binner", *_LIMITS, *others)
        raise not_found(f"keyword or {binner} option", min(unknown), known)
    if not plugin.supervised:
        usual = vars(Limits())
        idle = [name for name in limits if name != "max_bins" and limits[name] != usual[name]]
        refuse_unused(idle, f"the binner {binner!r} keeps no limit but `max_bins`")
    inherited = base.options if binner == base.binner else {}
    return Method(binner, replace(base.limits, **limits), inherited | options)


def refuse_unused(keywords: Iterable[str], why: str) -> None:
    if names := [f"`{name}`" for name in keywords]:
        raise ScoreDeskError(f"{' and '.join(names)} would have no effect: {why}.")


def warn_of(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
