"""The calibration tests and the recalibrations as tables and charts, for every front."""
