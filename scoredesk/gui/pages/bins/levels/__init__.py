"""The parts of the Categories tab."""
