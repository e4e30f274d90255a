"""Results go to standard output; progress and notices to standard error."""

import json
import math
import sys
import unicodedata
from collections.abc import Sequence


def tell(notice: str) -> None:
    print(_printable(notice), file=sys.stderr)


def show_progress(done: int, total: int) -> None:
    """A counter that overwrites itself, on a terminal only."""
    if sys.stderr.isatty():
        print(f"{done:,} of {total:,}" if done < total else " " * 24, end="\r", file=sys.stderr)


def show_share(share: float) -> None:
    show_progress(round(100 * share), 100)


def print_json(content: object) -> None:
    print(json.dumps(_without_nan(content), indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """Aligned columns: the first `left` of them to the left, and the rest to the right."""
    lines = [[_printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        cells = enumerate(zip(line, gaps, strict=True))
        print(
            "  ".join(cell + gap if at < left else gap + cell for at, (cell, gap) in cells).rstrip()
        )


def _printable(text: str) -> str:
    """A data file's text must not reach the terminal as control codes."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _without_nan(content: object) -> object:
    if isinstance(content, dict):
        return {key: _without_nan(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_without_nan(value) for value in content]
    return None if isinstance(content, float) and not math.isfinite(content) else content
