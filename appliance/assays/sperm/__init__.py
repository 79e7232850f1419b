"""Sperm morphology on a stained smear."""
