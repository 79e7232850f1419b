"""Counting at a live microscope: when to take a field, and when to stop. No I/O and no clock of its own."""
