"""Where each page is found."""

from pkgutil import resolve_name

from scoredesk.gui.pages.page import PageId

# Each page's "module:class". A page is imported and built when it is first shown.
PAGES = {
    PageId.DATA: "scoredesk.gui.pages.data.page:DataPage",
    PageId.BINS: "scoredesk.gui.pages.bins.page:BinsPage",
    PageId.MODEL: "scoredesk.gui.pages.model.page:ModelPage",
    PageId.EVALUATE: "scoredesk.gui.pages.evaluate.page:EvaluatePage",
    PageId.EXPORT: "scoredesk.gui.pages.export.page:ExportPage",
    PageId.MONITOR: "scoredesk.gui.pages.monitor.page:MonitorPage",
}


def import_pages(*pages: PageId) -> None:
    """For a worker thread: the window would stall while a page's libraries load."""
    for page in pages:
        resolve_name(PAGES[page])
