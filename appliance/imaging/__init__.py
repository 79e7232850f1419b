"""Frames, and reading them from files."""
