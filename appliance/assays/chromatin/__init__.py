"""Chromatin pattern in Pap-stained nuclei."""
