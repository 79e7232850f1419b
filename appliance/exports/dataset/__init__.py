"""Reviewed fields as a labelled folder, which `evaluate`, `teach` and the training recipes read."""
