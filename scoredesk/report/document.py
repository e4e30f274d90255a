"""What makes a report a document of record: its author and purpose, and its sign-off."""

from scoredesk.project.document import Document
from scoredesk.report.content import Block, Facts, Section
from scoredesk.sdk import Table

# Room to write in, where the page is printed.
_TO_FILL = "_" * 22


def front_matter(document: Document) -> list[Block]:
    stated = {"Author": document.author, "Version": document.version}
    facts = [(name, text) for name, text in stated.items() if text]
    purpose = [line for line in document.purpose.splitlines() if line.strip()]
    facts += [("" if at else "Purpose", line) for at, line in enumerate(purpose)]
    return [Facts(tuple(facts))] if facts else []


def sign_off_sections(document: Document) -> list[Section]:
    if not document.sign_offs:
        return []
    rows = tuple(
        (one.role, one.name or _TO_FILL, one.date or _TO_FILL, _TO_FILL)
        for one in document.sign_offs
    )
    table = Table("sign_off", "", ("Role", "Name", "Date", "Signature"), rows)
    return [Section("Sign-off", "As entered by the report's author.", (table,))]
