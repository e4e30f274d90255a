"""The pages under docs/, as the HTML that Qt can show."""

import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

FIRST_PAGE = "guide.md"

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Topic:
    path: Path
    title: str
    text: str

    @property
    def html(self) -> str:
        """Each heading gets the anchor that GitHub would give it, so the same links work."""
        tokens = _MARKDOWN.parse(self.text)
        for opening, inline in pairwise(tokens):
            if opening.type == "heading_open":
                opening.attrSet(
                    "id", re.sub(r"[^\w -]", "", inline.content.lower()).replace(" ", "-")
                )
        html = str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
        html = html.replace("<p><img", '<p class="picture"><img')
        # Qt pads only table cells, and would show a block's last line break as an empty line.
        html = html.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
        return html.replace("\n</code></pre>", "</code></pre></td></tr></table>")


def docs_folder() -> Path:
    """The wheel holds the pages among its resources; a checkout has them at its root."""
    resources = Path(str(files("scoredesk_resources")))
    return resources / "docs" if (resources / "docs").is_dir() else resources.parents[1] / "docs"


def read_topics() -> list[Topic]:
    """The guide, and then the rest by title."""
    topics = []
    for path in docs_folder().glob("*.md"):
        text = path.read_text("utf-8")
        topics.append(Topic(path, text.partition("\n")[0].strip("# "), text))
    return sorted(topics, key=lambda topic: (topic.path.name != FIRST_PAGE, topic.title))
