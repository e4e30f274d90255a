"""Calls that join the jobs to files, for the window, the command line and Python users."""
