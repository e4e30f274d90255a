"""Monitoring as tables, charts and sentences, for the window, the reports and programs alike."""
