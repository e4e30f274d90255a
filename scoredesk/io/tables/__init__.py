"""Reading data files, in two steps: a file to its cells, then the cells to typed columns."""

from scoredesk.io.tables.table import DataTable, load_table, read_table

__all__ = ["DataTable", "load_table", "read_table"]
