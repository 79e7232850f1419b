"""Scoring an assay against labelled images."""
