"""The numbers in the parts mask."""

ACROSOME, NUCLEUS, VACUOLE, MIDPIECE, TAIL = range(1, 6)
