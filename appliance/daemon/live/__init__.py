"""Counting live: a camera's frames analysed as they come, and the new fields among them stored."""
