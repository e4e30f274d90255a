"""The master scale in the window: its chart and table, its dialogs and its commands."""
