"""Users' text in XML and HTML."""

import re

UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """With a replacement mark for each character that XML cannot hold."""
    return UNWRITABLE.sub("\ufffd", text)
