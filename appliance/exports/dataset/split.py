"""Which specimens are kept for measuring."""

from collections.abc import Mapping

MOST_IN_VAL = 0.3  # of the fields


def splits_of(sizes: Mapping[str, int]) -> dict[str, str]:
    """`sizes` counts each group's fields, oldest group first. Later groups do not move one that fitted into val."""
    splits, seen, in_val = {}, 0, 0
    for group, size in sizes.items():
        seen += size
        fits = in_val + size <= MOST_IN_VAL * seen
        splits[group] = "val" if fits else "train"
        in_val += size * fits
    if not in_val and len(sizes) > 1:
        splits[min(reversed(list(sizes)), key=sizes.__getitem__)] = "val"
    return splits
