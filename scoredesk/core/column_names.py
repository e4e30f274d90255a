"""When two spellings are the name of one column."""

from collections.abc import Sequence


def header_name(header: str) -> str:
    return " ".join(header.replace("\ufeff", "").split())


def name_key(name: str) -> str:
    """The same for names that differ only in case or spacing."""
    return header_name(name.replace("_", " ")).casefold()


def column_named(wanted: str, names: Sequence[str]) -> str:
    """Failing the name itself, the only one of `names` that differs just in case or spacing."""
    key = name_key(wanted)
    alike = [] if wanted in names else [name for name in names if name_key(name) == key]
    return alike[0] if len(alike) == 1 else wanted
