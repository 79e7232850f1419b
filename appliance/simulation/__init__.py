"""Simulated chamber fields with known contents."""
