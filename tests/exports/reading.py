"""Reading the reports back."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """A page's tags, its text, and the rows of all its tables."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self._texts, self._in_cell = [], [], [], False
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self._texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self._texts.append(data)
        if self._in_cell:
            self.rows[-1][-1] += data


def sheet_rows(sheet):
    """The rows that hold anything, without their empty cells."""
    rows = ([cell for cell in row if cell not in (None, "")] for row in sheet.values)
    return [row for row in rows if row]


def sheet_text(sheet):
    return "\n".join(str(cell) for row in sheet_rows(sheet) for cell in row)
