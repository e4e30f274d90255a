"""XML as a tree, without namespaces, without entities, and within limits of size and depth."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from scoredesk.core.errors import ScoreDeskError

_DEEPEST, _MOST_ELEMENTS = 100, 300_000


class _Builder(TreeBuilder):
    depth = elements = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self.depth += 1
        self.elements += 1
        if self.depth > _DEEPEST:
            raise ScoreDeskError(f"It is nested over {_DEEPEST} deep, which is the limit.")
        if self.elements > _MOST_ELEMENTS:
            raise ScoreDeskError(f"It has over {_MOST_ELEMENTS:,} elements, too many for a card.")
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def parse_xml(content: bytes) -> Element:
    # Expat stops at a handler's refusal, where ElementTree's parser would read on to the end.
    parser, builder = expat.ParserCreate(namespace_separator="}"), _Builder()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(content.lstrip(), True)
    except ScoreDeskError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise ScoreDeskError(f"It is not well-formed XML: {error}.") from error
    return builder.close()


def _refuse_doctype(*_: object) -> None:
    """Entities are declared in a DOCTYPE, so none is ever loaded."""
    raise ScoreDeskError("It has a DOCTYPE, which PMML never needs: remove that.")
