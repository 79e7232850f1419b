"""The numbers that masks give to a tubule's parts, layers and nuclei."""

from enum import IntEnum

EPITHELIUM, LUMEN = 1, 2
USUAL_DIAMETER_UM = 200


class Layer(IntEnum):
    INNER = 1  # the lumen and the elongated spermatids
    ROUND = 2  # round spermatids
    BASAL = 3  # spermatogonia and spermatocytes


class Kind(IntEnum):
    ROUND_SPERMATID = 1
    SPERMATOCYTE = 2
    SPERMATOGONIUM = 3  # with the youngest spermatocytes, which lie on the wall too and look the same in H&E
    SERTOLI = 4
    ELONGATING_SPERMATID = 5  # no longer round, not yet condensed
    OTHER = 6  # not of a seminiferous epithelium
    ELONGATED_SPERMATID = 7
