"""Users' text as an SQL literal of plain ASCII, which no client's encoding can garble."""

import re
from collections.abc import Callable

# Also what a client would fill in before the database sees it: ${x}, $(x) and &x.
_UNSAFE = r"[^ -~]|(?<=\$)[{(]"
_UNSAFE_OR_BACKSLASH = rf"{_UNSAFE}|\\"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _escaped(text: str) -> str:
    def code(found: re.Match[str]) -> str:
        point = ord(found[0])
        return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"

    return re.sub(_UNSAFE, code, text.replace("\\", "\\\\"))


def _parts(
    text: str, unsafe: str, coded: Callable[[str], list[str]], prefix: str = ""
) -> list[str]:
    """Runs of safe text in quotes, and the runs between them as `coded` gives them."""
    parts = []
    for at, run in enumerate(re.split(f"((?:{unsafe})+)", text)):
        if run:
            parts += coded(run) if at % 2 else [prefix + _quoted(run)]
    return parts or [prefix + "''"]


def _utf16(text: str) -> list[int]:
    encoded = text.encode("utf-16-be")
    return [int.from_bytes(encoded[at : at + 2]) for at in range(0, len(encoded), 2)]


def _concat(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"CONCAT({', '.join(parts)})"


def with_backslashes(text: str) -> str:
    return "'" + _escaped(text).replace("'", "\\'") + "'"


def with_chr(text: str) -> str:
    return _concat(
        _parts(text, _UNSAFE_OR_BACKSLASH, lambda run: [f"CHR({ord(one)})" for one in run])
    )


def for_sqlite(text: str) -> str:
    def coded(run: str) -> list[str]:
        codes, most = [str(ord(one)) for one in run], 100  # a function takes 127 arguments
        return [f"CHAR({', '.join(codes[at : at + most])})" for at in range(0, len(codes), most)]

    return " || ".join(_parts(text, _UNSAFE, coded))


def for_postgres(text: str) -> str:
    escaped = _escaped(text)
    return _quoted(text) if escaped == text else "E" + _quoted(escaped)


def for_mysql(text: str) -> str:
    # Whether a backslash escapes depends on the server's mode.
    return _concat(
        _parts(text, _UNSAFE_OR_BACKSLASH, lambda run: [f"_utf8mb4 X'{run.encode().hex()}'"])
    )


def for_tsql(text: str) -> str:
    parts = _parts(text, _UNSAFE, lambda run: [f"NCHAR({unit})" for unit in _utf16(run)], "N")
    return " + ".join(parts)


def for_oracle(text: str) -> str:
    if not re.search(f"{_UNSAFE}|&", text):
        return _quoted(text)
    escaped = re.sub(
        f"{_UNSAFE_OR_BACKSLASH}|&",
        lambda found: "".join(f"\\{unit:04X}" for unit in _utf16(found[0])),
        text,
    )
    return f"UNISTR({_quoted(escaped)})"


def postgres_name(name: str) -> str:
    """A quoted name. PostgreSQL alone has a way to escape the letters of one."""
    quoted = '"' + name.replace('"', '""') + '"'
    if not re.search("[^ -~]", name):
        return quoted

    def code(found: re.Match[str]) -> str:
        point = ord(found[0])
        return f"\\{point:04x}" if point <= 0xFFFF else f"\\+{point:06x}"

    return "U&" + re.sub(r"[^ -~]|\\", code, quoted)
