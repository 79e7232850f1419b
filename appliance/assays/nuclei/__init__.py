"""Nuclei under any fluorescent stain."""
