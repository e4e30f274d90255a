"""Reading data files, in two steps: a file to its cells, then the cells to typed columns."""

from scoredesk.storage.tables.table import Table, load_table, read_table

__all__ = ["Table", "load_table", "read_table"]
