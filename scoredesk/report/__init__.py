"""Gathering a project's report as plain data. Every figure comes from the calls the window uses."""
