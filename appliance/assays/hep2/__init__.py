"""Antinuclear antibodies on HEp-2 cells, by indirect immunofluorescence."""
