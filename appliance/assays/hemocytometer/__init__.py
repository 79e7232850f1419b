"""Counting cells in a chamber."""
