"""Rating grades and calibration: finding and editing a master scale, testing and recalibrating."""
