"""Each job once, for the window, the command line and the API."""
